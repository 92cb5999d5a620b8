#include "molweave/core/segment_ids.h"

#include "checks.h"
#include "indices.h"
#include "molweave/core/array_ops.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"
#include "segment_reduction.h"
#include "tensor_access.h"

namespace molweave {
namespace {

using detail::RawIndices;
using detail::SegmentOp;

Segments sorted_segments(std::string_view name, const Tensor& ids, const SortedIdsOptions& options,
                         std::optional<Index> count = {}) {
  detail::check_rank(name, "ids", ids, 1);
  const RawIndices raw(name, "ids", ids);
  Segments segments = raw.into(count ? *count : raw.implied_count());
  raw.check_sorted();
  if (options.strict) raw.check_contiguous();
  return segments;
}

Tensor sorted(std::string_view name, SegmentOp op, const Tensor& data, const Tensor& ids,
              const SortedIdsOptions& options) {
  detail::check_rows(name, "data", data, ids.size());
  return detail::reduce_segments(name, op, data, sorted_segments(name, ids, options));
}

Tensor not_negative(const Tensor& ids) {
  const Tensor wide = cast(ids, DType::kI64);
  Tensor mask = Tensor::uninitialized(ids.shape(), DType::kBool);
  std::ranges::transform(wide.values<Index>(), mask.mutable_values<bool>().begin(),
                         [](Index id) { return id >= 0; });
  return mask;
}

Tensor unsorted(std::string_view name, SegmentOp op, const Tensor& data, const Tensor& ids,
                Index count) {
  detail::checked_count(name, "count", count);
  const Tensor rows = detail::rows_for(name, "ids", ids, data);
  const RawIndices raw(name, "ids", ids);
  if (!raw.has_negative()) return detail::reduce_segments(name, op, rows, raw.into(count));
  raw.check_below(count);  // Now, while positions are still the caller's.
  const Tensor kept = not_negative(ids);
  return unsorted(name, op, boolean_mask(data, kept), boolean_mask(ids, kept), count);
}

Tensor sparse(std::string_view name, SegmentOp op, const Tensor& data, const Tensor& indices,
              const Tensor& ids, std::optional<Index> count) {
  detail::check_numeric(name, data);
  detail::check_shape(name, "indices", indices, ids.shape());
  const Index rows = data.shape()[detail::checked_axis(name, data, 0)];
  const Links links{RawIndices(name, "indices", indices).into(rows),
                    sorted_segments(name, ids, {}, count)};
  detail::checked_size(name, detail::with_rows(data, links.target.count()), data.dtype());
  return detail::normalize_sums(op, gather_sum({{data, links}}), links.target);
}

}  // namespace

Tensor segment_sum(const Tensor& data, const Tensor& ids, const SortedIdsOptions& options) {
  return sorted("segment_sum", SegmentOp::kSum, data, ids, options);
}

Tensor segment_mean(const Tensor& data, const Tensor& ids, const SortedIdsOptions& options) {
  return sorted("segment_mean", SegmentOp::kMean, data, ids, options);
}

Tensor segment_max(const Tensor& data, const Tensor& ids, const SortedIdsOptions& options) {
  return sorted("segment_max", SegmentOp::kMax, data, ids, options);
}

Tensor segment_min(const Tensor& data, const Tensor& ids, const SortedIdsOptions& options) {
  return sorted("segment_min", SegmentOp::kMin, data, ids, options);
}

Tensor segment_prod(const Tensor& data, const Tensor& ids, const SortedIdsOptions& options) {
  return sorted("segment_prod", SegmentOp::kProduct, data, ids, options);
}

Tensor unsorted_segment_sum(const Tensor& data, const Tensor& ids, Index count) {
  return unsorted("unsorted_segment_sum", SegmentOp::kSum, data, ids, count);
}

Tensor unsorted_segment_mean(const Tensor& data, const Tensor& ids, Index count) {
  return unsorted("unsorted_segment_mean", SegmentOp::kMean, data, ids, count);
}

Tensor unsorted_segment_max(const Tensor& data, const Tensor& ids, Index count) {
  return unsorted("unsorted_segment_max", SegmentOp::kMaxOrLowest, data, ids, count);
}

Tensor unsorted_segment_min(const Tensor& data, const Tensor& ids, Index count) {
  return unsorted("unsorted_segment_min", SegmentOp::kMinOrHighest, data, ids, count);
}

Tensor unsorted_segment_prod(const Tensor& data, const Tensor& ids, Index count) {
  return unsorted("unsorted_segment_prod", SegmentOp::kProduct, data, ids, count);
}

Tensor unsorted_segment_sqrt_n(const Tensor& data, const Tensor& ids, Index count) {
  return unsorted("unsorted_segment_sqrt_n", SegmentOp::kSqrtN, data, ids, count);
}

Tensor sparse_segment_sum(const Tensor& data, const Tensor& indices, const Tensor& ids,
                          std::optional<Index> count) {
  return sparse("sparse_segment_sum", SegmentOp::kSum, data, indices, ids, count);
}

Tensor sparse_segment_mean(const Tensor& data, const Tensor& indices, const Tensor& ids,
                           std::optional<Index> count) {
  return sparse("sparse_segment_mean", SegmentOp::kMean, data, indices, ids, count);
}

Tensor sparse_segment_sqrt_n(const Tensor& data, const Tensor& indices, const Tensor& ids,
                             std::optional<Index> count) {
  return sparse("sparse_segment_sqrt_n", SegmentOp::kSqrtN, data, indices, ids, count);
}

Tensor segment_softmax(const Tensor& data, const Tensor& ids, Index count) {
  detail::check_rank("segment_softmax", "ids", ids, 1);
  return segment_softmax(data, RawIndices("segment_softmax", "ids", ids).into(count));
}

}  // namespace molweave
