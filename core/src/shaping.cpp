#include "molweave/core/shaping.h"

#include <cstring>

#include "checks.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/tape.h"
#include "tensor_access.h"

namespace molweave {

using detail::extent_of;
using detail::fail;

namespace {

// Copies `length` positions along `axis`, between tensors that agree in all other extents.
void copy_along(Index axis, Index length, const Tensor& from, Index from_start, Tensor& to,
                Index to_start) {
  const Index step =
      extent_of(from.shape(), axis + 1, from.rank()) * detail::element_bytes(from.dtype());
  if (length * step == 0) return;
  const std::byte* in = detail::bytes_of(from);
  std::byte* out = detail::mutable_bytes_of(to);
  const Index outer = extent_of(from.shape(), 0, axis);
  for (Index i = 0; i < outer; ++i) {
    std::memcpy(out + (i * to.shape()[axis] + to_start) * step,
                in + (i * from.shape()[axis] + from_start) * step, length * step);
  }
}

Shape with_extent(Shape shape, Index axis, Index extent) {
  shape[axis] = extent;
  return shape;
}

}  // namespace

Tensor reshape(const Tensor& x, Shape shape) {
  if (shape == x.shape()) return x;
  if (detail::checked_size("reshape", shape, x.dtype()) != x.size()) {
    fail<ShapeError>("reshape: {} and {} differ in size", to_string(x.shape()), to_string(shape));
  }
  return record(detail::TensorAccess::reshaped(x, std::move(shape)), {x},
                [before = x.shape()](const Tensor& grad, InputGrads& inputs) {
                  inputs.add(0, reshape(grad, before));
                });
}

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  if (shape == x.shape()) return x;
  detail::checked_size("broadcast_to", shape, x.dtype());
  const Index rank = std::ssize(shape);
  Shape from = x.shape();
  if (rank >= x.rank()) from.insert(from.begin(), rank - x.rank(), 1);
  if (!std::ranges::equal(from, shape, [](Index a, Index b) { return a == b || a == 1; })) {
    fail<ShapeError>("broadcast_to: {} does not broadcast to {}", to_string(x.shape()),
                     to_string(shape));
  }
  Tensor result = x;
  for (Index axis = rank - 1; axis >= 0; --axis) {
    if (from[axis] == shape[axis]) continue;
    const Index outer = extent_of(from, 0, axis);
    result = gather(reshape(result, {outer, extent_of(shape, axis + 1, rank)}),
                    Segments::uniform(outer, shape[axis]));
  }
  return reshape(result, shape);
}

Tensor transpose(const Tensor& x) {
  const Index rows = x.dim(detail::checked_axis("transpose", x, -2));
  const Index columns = x.dim(-1);
  Shape shape = x.shape();
  std::swap(shape[x.rank() - 2], shape.back());
  Tensor result = Tensor::uninitialized(std::move(shape), x.dtype());
  detail::visit_dtype(x.dtype(), [&]<class T>(T) {
    const std::span<const T> in = x.values<T>();
    auto out = result.mutable_values<T>().begin();
    for (Index start = 0; start < x.size(); start += rows * columns) {
      for (Index column = 0; column < columns; ++column) {
        for (Index row = 0; row < rows; ++row) *out++ = in[start + row * columns + column];
      }
    }
  });
  return record(std::move(result), {x},
                [](const Tensor& grad, InputGrads& inputs) { inputs.add(0, transpose(grad)); });
}

Tensor concat(const std::vector<Tensor>& parts, Index axis) {
  if (parts.empty()) fail<InvalidArgument>("concat: there are no parts");
  const Tensor& first = parts.front();
  axis = detail::checked_axis("concat", first, axis);
  std::vector<Index> starts = {0};
  for (const Tensor& part : parts) {
    detail::check_same_dtype("concat", first, part);
    if (part.rank() != first.rank() ||
        part.shape() != with_extent(first.shape(), axis, part.dim(axis))) {
      fail<ShapeError>("concat: part {} has shape {} and part 0 has {}; only axis {} may differ",
                       starts.size() - 1, to_string(part.shape()), to_string(first.shape()), axis);
    }
    starts.push_back(starts.back() + part.dim(axis));
  }
  if (parts.size() == 1) return first;
  Tensor result = detail::allocate_result("concat", with_extent(first.shape(), axis, starts.back()),
                                          first.dtype());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    copy_along(axis, parts[i].dim(axis), parts[i], 0, result, starts[i]);
  }
  return record(std::move(result), parts, [axis, starts](const Tensor& grad, InputGrads& inputs) {
    for (Index i = 0; i + 1 < std::ssize(starts); ++i) {
      if (inputs.wants(i)) inputs.add(i, slice(grad, axis, starts[i], starts[i + 1]));
    }
  });
}

Tensor slice(const Tensor& x, Index axis, Index begin, Index end) {
  axis = detail::checked_axis("slice", x, axis);
  const Index extent = x.dim(axis);
  if (begin < 0 || begin > end || end > extent) {
    fail<RangeError>("slice: [{}, {}) is not within axis {} of shape {}", begin, end, axis,
                     to_string(x.shape()));
  }
  if (end - begin == extent) return x;
  Tensor result = Tensor::uninitialized(with_extent(x.shape(), axis, end - begin), x.dtype());
  copy_along(axis, end - begin, x, begin, result, 0);
  return record(std::move(result), {x}, [=](const Tensor& grad, InputGrads& inputs) {
    const auto padding = [&](Index length) {
      return zeros(with_extent(grad.shape(), axis, length), grad.dtype());
    };
    inputs.add(0, concat({padding(begin), grad, padding(extent - end)}, axis));
  });
}

}  // namespace molweave
