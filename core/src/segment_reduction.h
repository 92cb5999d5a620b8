// The one differentiable segment reduction behind all the names.
#pragma once

#include "molweave/core/segments.h"
#include "molweave/core/tensor.h"

namespace molweave::detail {

enum class SegmentOp : std::uint8_t {
  kSum,
  kMean,
  kSqrtN,
  kProduct,
  kMax,  // These two give 0 for an empty segment,
  kMin,
  kMaxOrLowest,  // and these the last finite value that every other would beat.
  kMinOrHighest,
};

/// `name` is for error messages.
Tensor reduce_segments(std::string_view name, SegmentOp op, const Tensor& data,
                       const Segments& segments);

/// Turns segments' sums into what kSum, kMean or kSqrtN asks for.
Tensor normalize_sums(SegmentOp op, const Tensor& sums, const Segments& segments);

/// Each row's share of `grad`, where `result` is the maximum or minimum of `data`.
Tensor gradient_of_extremes(const Tensor& grad, const Tensor& result, const Tensor& data,
                            const Segments& segments);

}  // namespace molweave::detail
