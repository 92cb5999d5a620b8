// Reducing an axis is reducing segments of equal size, so gradients come from the segment ops.
#include "molweave/core/reduce.h"

#include "checks.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"
#include "molweave/core/tape.h"
#include "tensor_access.h"

namespace molweave {
namespace {

using Reducer = Tensor (*)(const Tensor&, const Segments&);

// Long sums go in two levels of fixed chunks: threads share the work, and less rounding builds up.
Tensor chunked_sum(const Tensor& rows, const Segments& groups) {
  constexpr Index kChunk = 4096;
  const Index length = groups.count() == 0 ? 0 : groups.size() / groups.count();
  if (length <= kChunk) return segment_sum(rows, groups);
  const Index chunks = (length + kChunk - 1) / kChunk;
  std::vector<Id> sizes(groups.count() * chunks);
  for (Index i = 0; i < std::ssize(sizes); ++i) {
    sizes[i] = static_cast<Id>(std::min(kChunk, length - i % chunks * kChunk));
  }
  return segment_sum(segment_sum(rows, Segments::from_sizes(sizes)),
                     Segments::uniform(groups.count(), chunks));
}

Tensor reduce(std::string_view name, Reducer op, const Tensor& x, Index axis) {
  detail::check_numeric(name, x);
  axis = detail::checked_axis(name, x, axis);
  Shape shape = x.shape();
  const Index outer = detail::extent_of(shape, 0, axis);
  const Index length = shape[axis];
  const Index inner = detail::extent_of(shape, axis + 1, x.rank());
  shape.erase(shape.begin() + axis);
  return reshape(op(reshape(x, {outer * length, inner}), Segments::uniform(outer, length)), shape);
}

Tensor flattened(const Tensor& x) { return reshape(x, {x.size()}); }

}  // namespace

Tensor sum(const Tensor& x, Index axis) { return reduce("sum", chunked_sum, x, axis); }

Tensor mean(const Tensor& x, Index axis) {
  if (!detail::is_float(x.dtype())) return reduce("mean", segment_mean, x, axis);
  const Tensor sums = reduce("mean", chunked_sum, x, axis);
  return sums / static_cast<double>(std::max<Index>(x.dim(axis), 1));
}

Tensor max(const Tensor& x, Index axis) { return reduce("max", segment_max, x, axis); }

Tensor sum(const Tensor& x) { return sum(flattened(x), 0); }
Tensor mean(const Tensor& x) { return mean(flattened(x), 0); }
Tensor max(const Tensor& x) { return max(flattened(x), 0); }

Tensor log_softmax(const Tensor& x) {
  detail::check_float("log_softmax", x);
  Shape column = x.shape();
  column[detail::checked_axis("log_softmax", x, -1)] = 1;
  const Tensor shifted = x - reshape(max(stop_gradient(x), -1), column);
  return shifted - reshape(log(sum(exp(shifted), -1)), column);
}

}  // namespace molweave
