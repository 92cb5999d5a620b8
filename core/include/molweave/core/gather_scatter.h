// Reading and writing a tensor at indices. docs/primitives.md has examples.
//
// Indices are i32 or i64, and never wrap: one that is negative or too large throws RangeError.
// In the _nd forms, the last axis of `indices` holds coordinates on the tensor's first axes, and
// each set of them names a slice. `updates` has one such slice for each; else ShapeError is thrown.
#pragma once

#include "molweave/core/tensor.h"

namespace molweave {

/// Replaces `axis` of `params` by the axes of `indices`. For axis 0 the gradient is row-sparse.
Tensor gather(const Tensor& params, const Tensor& indices, Index axis = 0);

/// The slices that `indices` name. With one coordinate each, the gradient is row-sparse.
Tensor gather_nd(const Tensor& params, const Tensor& indices);

/// Zeros of `shape`, with `updates` added in. Duplicates add up, in their order.
Tensor scatter_nd(const Tensor& indices, const Tensor& updates, const Shape& shape);

/// Of duplicates the last wins, and what is overwritten gets no gradient.
Tensor tensor_scatter_nd_update(const Tensor& tensor, const Tensor& indices, const Tensor& updates);
Tensor tensor_scatter_nd_add(const Tensor& tensor, const Tensor& indices, const Tensor& updates);
Tensor tensor_scatter_nd_sub(const Tensor& tensor, const Tensor& indices, const Tensor& updates);
/// NaN propagates. Tied extremes, the tensor's own value among them, share the gradient equally.
Tensor tensor_scatter_nd_min(const Tensor& tensor, const Tensor& indices, const Tensor& updates);
Tensor tensor_scatter_nd_max(const Tensor& tensor, const Tensor& indices, const Tensor& updates);

/// The same in place, for parameters: they cost only the slices named, unless another tensor
/// shares `target`'s values and they must be copied first. Not differentiable. After an error,
/// `target` is unchanged.
void scatter_nd_update(Tensor& target, const Tensor& indices, const Tensor& updates);
void scatter_nd_add(Tensor& target, const Tensor& indices, const Tensor& updates);
void scatter_nd_sub(Tensor& target, const Tensor& indices, const Tensor& updates);
void scatter_nd_min(Tensor& target, const Tensor& indices, const Tensor& updates);
void scatter_nd_max(Tensor& target, const Tensor& indices, const Tensor& updates);

}  // namespace molweave
