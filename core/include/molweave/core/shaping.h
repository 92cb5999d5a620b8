// Differentiable ops that rearrange elements of any type. Misfitting shapes throw ShapeError.
#pragma once

#include <vector>

#include "molweave/core/tensor.h"

namespace molweave {

/// The same elements in another shape, without a copy.
Tensor reshape(const Tensor& x, Shape shape);

/// Repeats `x` along its axes of extent 1, and along new leading axes, as NumPy does.
Tensor broadcast_to(const Tensor& x, const Shape& shape);

/// Exchanges the last two axes.
Tensor transpose(const Tensor& x);

/// Joins one or more tensors that differ only in the extent of `axis`.
Tensor concat(const std::vector<Tensor>& parts, Index axis);

/// Positions `begin` up to `end` along `axis`. Throws RangeError if they are not all there.
Tensor slice(const Tensor& x, Index axis, Index begin, Index end);

}  // namespace molweave
