#include "molweave/core/array_ops.h"

#include <cmath>

#include "checks.h"
#include "indices.h"
#include "molweave/core/detail/numbering.h"
#include "molweave/core/gather_scatter.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"
#include "molweave/core/tape.h"
#include "tensor_access.h"

namespace molweave {

using detail::extent_of;
using detail::fail;

namespace {

std::span<const bool> flags_of(std::string_view op, const Tensor& mask) {
  if (mask.dtype() != DType::kBool) {
    fail<InvalidArgument>("{}: the condition must be bool, not {} (use cast)", op,
                          to_string(mask.dtype()));
  }
  return mask.values<bool>();
}

std::vector<Index> true_positions(std::string_view op, const Tensor& mask) {
  const std::span<const bool> flags = flags_of(op, mask);
  std::vector<Index> positions;
  for (Index i = 0; i < mask.size(); ++i) {
    if (flags[i]) positions.push_back(i);
  }
  return positions;
}

// Integers wrap, as they do in the segment sums.
template <class T>
T added(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) return a + b;
  return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

// The running sums of `length` rows of `width`.
template <class T>
void scan(const T* in, Index length, Index width, const CumsumOptions& options, T* out) {
  const Index step = options.reverse ? -width : width;
  Index at = options.reverse ? (length - 1) * width : 0;
  for (Index j = at; j < at + width; ++j) out[j] = options.exclusive ? T{0} : in[j];
  for (Index row = 1; row < length; ++row) {
    at += step;
    for (Index j = at; j < at + width; ++j)
      out[j] = added(out[j - step], in[options.exclusive ? j - step : j]);
  }
}

}  // namespace

Tensor invert_permutation(const Tensor& x) {
  constexpr std::string_view kOp = "invert_permutation";
  detail::check_rank(kOp, "x", x, 1);
  const Segments places = detail::RawIndices(kOp, "x", x).into(x.size());
  std::vector<Id> inverse(x.size(), -1);
  for (Id i = 0; i < x.size(); ++i) {
    const Id place = places.ids()[i];
    if (inverse[place] >= 0)
      fail<InvalidArgument>("{}: x[{}] = {} repeats x[{}]", kOp, i, place, inverse[place]);
    inverse[place] = i;
  }
  return cast(tensor<Id>(inverse), x.dtype());
}

Tensor cumsum(const Tensor& x, Index axis, const CumsumOptions& options) {
  detail::check_numeric("cumsum", x);
  axis = detail::checked_axis("cumsum", x, axis);
  const Index length = x.dim(axis);
  const Index width = extent_of(x.shape(), axis + 1, x.rank());
  Tensor result = Tensor::uninitialized(x.shape(), x.dtype());
  detail::visit_dtype(x.dtype(), [&]<class T>(T) {
    T* out = result.mutable_values<T>().data();
    for (Index first = 0; first < x.size(); first += length * width) {
      scan(x.values<T>().data() + first, length, width, options, out + first);
    }
  });
  return record(std::move(result), {x}, [axis, options](const Tensor& grad, InputGrads& inputs) {
    inputs.add(0, cumsum(grad, axis, {options.exclusive, !options.reverse}));
  });
}

Tensor boolean_mask(const Tensor& x, const Tensor& mask, Index axis) {
  constexpr std::string_view kOp = "boolean_mask";
  axis = detail::checked_axis(kOp, x, axis);
  const Index end = std::min(axis + mask.rank(), x.rank());
  const Shape& shape = x.shape();
  detail::check_shape(kOp, "the mask", mask, {shape.begin() + axis, shape.begin() + end});
  Shape merged(shape.begin(), shape.begin() + axis);
  merged.push_back(mask.size());
  return gather(reshape(x, detail::joined(merged, shape, end)),
                tensor<Index>(true_positions(kOp, mask)), axis);
}

Tensor tile(const Tensor& x, const std::vector<Index>& multiples) {
  if (std::ssize(multiples) != x.rank()) {
    fail<ShapeError>("tile: {} multiples for shape {}", multiples.size(), to_string(x.shape()));
  }
  Shape once;  // Each axis becomes two: the copy, and the place within it.
  Shape repeated;
  for (Index axis = 0; axis < x.rank(); ++axis) {
    if (multiples[axis] < 0)
      fail<InvalidArgument>("tile: multiples[{}] = {} is negative", axis, multiples[axis]);
    once.insert(once.end(), {1, x.dim(axis)});
    repeated.insert(repeated.end(), {multiples[axis], x.dim(axis)});
  }
  detail::checked_size("tile", repeated, x.dtype());
  Shape result = x.shape();
  for (Index axis = 0; axis < x.rank(); ++axis) result[axis] *= multiples[axis];
  return reshape(broadcast_to(reshape(x, once), repeated), result);
}

Tensor where(const Tensor& condition) {
  const Index rank = condition.rank();
  const std::span<const bool> flags = flags_of("where", condition);
  Tensor result =
      detail::allocate_result("where", {std::ranges::count(flags, true), rank}, DType::kI64);
  Index* next = result.mutable_values<Index>().data();
  for (Index position : true_positions("where", condition)) {
    for (Index axis = rank - 1; axis >= 0; --axis) {
      next[axis] = position % condition.shape()[axis];
      position /= condition.shape()[axis];
    }
    next += rank;
  }
  return result;
}

Tensor select(const Tensor& condition, const Tensor& x, const Tensor& y) {
  constexpr std::string_view kOp = "select";
  const std::span<const bool> flags = flags_of(kOp, condition);
  detail::check_same_dtype(kOp, x, y);
  detail::check_shape(kOp, "y", y, x.shape());
  const Tensor both = concat({detail::rows_for(kOp, "the condition", condition, x),
                              detail::rows_for(kOp, "the condition", condition, y)},
                             0);
  const Id count = detail::checked_count(kOp, "twice the number of conditions", both.dim(0));
  std::vector<Id> picks(flags.size());
  for (Id i = 0; i < count / 2; ++i) picks[i] = flags[i] ? i : i + count / 2;
  return reshape(gather(both, Segments::unsorted(std::move(picks), count)), x.shape());
}

Tensor sequence_mask(const Tensor& lengths, std::optional<Index> max_length) {
  detail::check_integers("sequence_mask", "lengths", lengths);
  const Tensor wide = cast(lengths, DType::kI64);
  Index longest = 0;
  for (const Index length : wide.values<Index>()) longest = std::max(longest, length);
  const Index width = max_length.value_or(longest);
  Tensor result = detail::allocate_result("sequence_mask", detail::joined(lengths.shape(), {width}),
                                          DType::kBool);
  bool* next = result.mutable_values<bool>().data();
  for (const Index length : wide.values<Index>()) {
    for (Index i = 0; i < width; ++i) *next++ = i < length;
  }
  return result;
}

Unique unique(const Tensor& x) {
  detail::check_numeric("unique", x);
  detail::check_rank("unique", "x", x, 1);
  std::vector<Id> index(detail::checked_count("unique", "the length", x.size()));
  std::vector<Id> firsts;
  std::vector<Id> counts;
  detail::visit_dtype(x.dtype(), [&]<class T>(T) {
    detail::Numbering<T, std::hash<T>> numbers;
    std::vector<Id> places;  // By number. NaN is kept out of the numbering, where it would pile up.
    for (Id i = 0; const T value : x.values<T>()) {
      index[i] = static_cast<Id>(firsts.size());
      if (!std::isnan(static_cast<double>(value))) {
        const Id number = numbers.number(value);
        if (number == std::ssize(places)) places.push_back(index[i]);
        index[i] = places[number];
      }
      if (index[i] == std::ssize(firsts)) {
        firsts.push_back(i);
        counts.push_back(0);
      }
      ++counts[index[i++]];
    }
  });
  return {gather(x, Segments::sorted(std::move(firsts), x.size())), tensor<Id>(index),
          tensor<Id>(counts)};
}

Shape reduced_shape(Shape shape, const std::vector<Index>& axes) {
  const Index rank = std::ssize(shape);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i] < -rank || axes[i] >= rank) {
      fail<RangeError>("reduced_shape: axes[{}] = {} is no axis of {}", i, axes[i],
                       to_string(shape));
    }
    shape[(axes[i] + rank) % rank] = 1;
  }
  return shape;
}

}  // namespace molweave
