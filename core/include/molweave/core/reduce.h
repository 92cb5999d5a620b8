// Differentiable reductions along an axis or over a whole tensor.
//
// The reduced axis is dropped; negative axes count from the last, and an axis that is not there
// throws ShapeError. No elements give 0. Ties and NaN are treated as by segment_max().
#pragma once

#include "molweave/core/tensor.h"

namespace molweave {

Tensor sum(const Tensor& x, Index axis);
Tensor mean(const Tensor& x, Index axis);
Tensor max(const Tensor& x, Index axis);

Tensor sum(const Tensor& x);
Tensor mean(const Tensor& x);
Tensor max(const Tensor& x);

/// x - log(sum(exp(x))) along the last axis, without overflow.
Tensor log_softmax(const Tensor& x);

}  // namespace molweave
