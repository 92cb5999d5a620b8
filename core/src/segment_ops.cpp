#include "molweave/core/segment_ops.h"

#include "checks.h"
#include "molweave/core/tape.h"
#include "row_ops.h"
#include "segment_reduction.h"
#include "tensor_access.h"

namespace molweave {

using detail::reduce_segments;
using detail::SegmentOp;

Tensor gather(const Tensor& table, const Segments& segments) {
  detail::check_rows("gather", "the table", table, segments.count());
  Tensor rows =
      detail::allocate_result("gather", detail::with_rows(table, segments.size()), table.dtype());
  detail::copy_rows(table, segments.ids(), rows);
  return record(std::move(rows), {table}, [segments](const Tensor& grad, InputGrads& inputs) {
    inputs.add_rows(0, segments, grad);
  });
}

Tensor segment_sum(const Tensor& data, const Segments& segments) {
  return reduce_segments("segment_sum", SegmentOp::kSum, data, segments);
}

Tensor segment_mean(const Tensor& data, const Segments& segments) {
  return reduce_segments("segment_mean", SegmentOp::kMean, data, segments);
}

Tensor segment_max(const Tensor& data, const Segments& segments) {
  return reduce_segments("segment_max", SegmentOp::kMax, data, segments);
}

Tensor segment_min(const Tensor& data, const Segments& segments) {
  return reduce_segments("segment_min", SegmentOp::kMin, data, segments);
}

Tensor segment_prod(const Tensor& data, const Segments& segments) {
  return reduce_segments("segment_prod", SegmentOp::kProduct, data, segments);
}

}  // namespace molweave
