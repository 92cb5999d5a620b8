#include "indices.h"

#include <limits>
#include <mutex>

#include "checks.h"
#include "kernels/kernels.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/core/shaping.h"
#include "segments_access.h"
#include "tensor_access.h"

namespace molweave::detail {

void check_integers(std::string_view op, std::string_view name, const Tensor& x) {
  if (x.dtype() != DType::kI32 && x.dtype() != DType::kI64) {
    fail<InvalidArgument>("{}: {} must be i32 or i64, not {}", op, name, to_string(x.dtype()));
  }
}

std::string element_name(std::string_view name, const Shape& shape, Index position) {
  Shape coordinates(shape.size());
  for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    coordinates[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return std::string(name) + (shape.empty() ? "" : to_string(coordinates));
}

RawIndices::RawIndices(std::string_view op, std::string_view name, const Tensor& indices)
    : op_(op), name_(name), indices_(indices) {
  check_integers(op, name, indices);
  checked_count(op, "the number of indices", indices.size());
  const auto kernel = kernels_for(indices.dtype()).survey;
  std::mutex mutex;
  parallel_for(indices.size(), 4 * grain_for(0), [&](Index begin, Index end) {
    // Each range starts one early, to see the order across its border.
    const IndexSurvey part = kernel(bytes_of(indices), std::max<Index>(begin - 1, 0), end);
    const std::lock_guard lock(mutex);
    lowest_ = std::min(lowest_, part.lowest);
    highest_ = std::max(highest_, part.highest);
    sorted_ = sorted_ && part.sorted;
  });
}

template <class Test>
std::string RawIndices::first_where(const Test& test) const {
  const Tensor wide = cast(indices_, DType::kI64);
  const std::span<const Index> values = wide.values<Index>();
  Index i = 0;
  while (i < wide.size() && !test(values[i], values[std::max<Index>(i - 1, 0)])) ++i;
  if (i == wide.size()) return "";
  return fmt::format("{} = {}", element_name(name_, indices_.shape(), i), values[i]);
}

void RawIndices::check_not_negative() const {
  if (lowest_ >= 0) return;
  fail<RangeError>("{}: {} is negative", op_, first_where([](Index x, Index) { return x < 0; }));
}

void RawIndices::check_below(Index count) const {
  if (highest_ < count) return;
  fail<RangeError>("{}: {} is outside [0, {})", op_,
                   first_where([&](Index x, Index) { return x >= count; }), count);
}

Index RawIndices::implied_count() const {
  check_not_negative();
  check_below(std::numeric_limits<Id>::max() - 1);
  return highest_ + 1;
}

void RawIndices::check_sorted() const {
  if (sorted_) return;
  fail<OrderError>("{}: {} is less than the one before it; they must not decrease", op_,
                   first_where([](Index x, Index before) { return x < before; }));
}

void RawIndices::check_contiguous() const {
  if (indices_.size() == 0) return;
  if (const std::string first = first_where([](Index, Index) { return true; });
      !first.ends_with("= 0")) {
    fail<OrderError>("{}: {}; strict ids must start at 0", op_, first);
  }
  const std::string gap = first_where([](Index x, Index before) { return x - 1 > before; });
  if (!gap.empty()) fail<OrderError>("{}: {} skips an id; strict ids must rise by 1", op_, gap);
}

Segments RawIndices::into(Index count) const {
  const Id bound = checked_count(op_, "the number of rows indexed", count);
  check_not_negative();
  check_below(count);
  return SegmentsAccess::trusted(cast(indices_, DType::kI32), bound, sorted_);
}

namespace {

// Each set of `depth` coordinates as the number of a row.
Segments row_numbers(std::string_view op, const Tensor& indices, const Shape& shape, Index depth) {
  const Index count = extent_of(shape, 0, depth);
  if (depth == 1) return RawIndices(op, "indices", indices).into(count);
  checked_count(op, "the number of slices", count);
  const Tensor wide = cast(indices, DType::kI64);
  const std::span<const Index> coordinates = wide.values<Index>();
  std::vector<Id> rows(checked_count(op, "the number of indices",
                                     extent_of(indices.shape(), 0, indices.rank() - 1)));
  for (Index i = 0; i < wide.size(); ++i) {
    const Index extent = shape[i % depth];
    if (coordinates[i] < 0 || coordinates[i] >= extent) {
      fail<RangeError>("{}: {} = {} is outside [0, {})", op,
                       element_name("indices", indices.shape(), i), coordinates[i], extent);
    }
    rows[i / depth] = static_cast<Id>(rows[i / depth] * extent + coordinates[i]);
  }
  return Segments::unsorted(std::move(rows), count);
}

}  // namespace

Slices::Slices(std::string_view op, const Tensor& indices, const Shape& shape) {
  check_integers(op, "indices", indices);
  if (indices.rank() == 0 || indices.dim(-1) > std::ssize(shape)) {
    fail<ShapeError>("{}: indices has shape {}; its last axis must hold at most {} coordinates", op,
                     to_string(indices.shape()), shape.size());
  }
  const Index depth = indices.dim(-1);
  if (indices.size() > 0 && extent_of(shape, 0, depth) == 0) {
    fail<ShapeError>("{}: there are indices, but shape {} has no slices", op, to_string(shape));
  }
  rows = row_numbers(op, indices, shape, depth);
  table = joined({rows.count()}, shape, depth);
  row_list = joined({rows.size()}, shape, depth);
  as_indexed = joined({indices.shape().begin(), indices.shape().end() - 1}, shape, depth);
}

Tensor rows_for(std::string_view op, std::string_view name, const Tensor& indices,
                const Tensor& data) {
  if (indices.rank() > data.rank() ||
      !std::equal(indices.shape().begin(), indices.shape().end(), data.shape().begin())) {
    fail<ShapeError>("{}: {} has shape {}, which does not begin the data's shape {}", op, name,
                     to_string(indices.shape()), to_string(data.shape()));
  }
  return reshape(data, joined({indices.size()}, data.shape(), indices.rank()));
}

Shape joined(Shape front, const Shape& shape, Index first) {
  for (Index axis = first; axis < std::ssize(shape); ++axis) front.push_back(shape[axis]);
  return front;
}

}  // namespace molweave::detail
