// Elementwise ops that backward rules need and users do not.
#pragma once

#include "molweave/core/elementwise.h"

namespace molweave::detail {

/// Applies, in place, an activation that the kernels leave out: they fuse only ReLU.
void finish_activation(Activation activation, Tensor& result);

/// The gradient before `activation`, given the gradient after it and its result.
Tensor undo_activation(Activation activation, const Tensor& grad, const Tensor& result);

/// A constant: 1 where a and b are equal or both NaN, else 0.
Tensor same(const Tensor& a, const Tensor& b);

}  // namespace molweave::detail
