// Small ops for building and applying indices and masks, under TensorFlow's names.
// Those that move or add data are differentiable in it. docs/primitives.md has examples.
#pragma once

#include <optional>
#include <vector>

#include "molweave/core/tensor.h"

namespace molweave {

/// y[x[i]] = i, in x's type. Throws RangeError or InvalidArgument unless x is a permutation.
Tensor invert_permutation(const Tensor& x);

struct CumsumOptions {
  bool exclusive = false;  ///< Leave each element out of its own sum.
  bool reverse = false;    ///< Sum from the end.
};

Tensor cumsum(const Tensor& x, Index axis = 0, const CumsumOptions& options = {});

/// The slices of `x` where the bool `mask` is true. The mask's axes match x's from `axis` on, and
/// become one.
Tensor boolean_mask(const Tensor& x, const Tensor& mask, Index axis = 0);

/// Repeats the whole of `x` multiples[i] times along each axis i.
Tensor tile(const Tensor& x, const std::vector<Index>& multiples);

/// The coordinates of the true elements of a bool tensor, in row-major order: i64 [count, rank].
Tensor where(const Tensor& condition);

/// `x` where the bool `condition` is true, else `y`. The condition's shape begins theirs, so a
/// vector picks rows. What is not picked, NaN included, reaches neither result nor gradient.
Tensor select(const Tensor& condition, const Tensor& x, const Tensor& y);

/// bool [lengths' shape..., max_length]: true before each length. By default the longest length.
Tensor sequence_mask(const Tensor& lengths, std::optional<Index> max_length = {});

struct Unique {
  Tensor values;  ///< In the order of first appearance. -0 equals 0, and NaN equals nothing.
  Tensor index;   ///< i32: where each element of the input is among the values.
  Tensor counts;  ///< i32.
};

/// Of a vector.
Unique unique(const Tensor& x);

/// `shape` with 1 at each of `axes`, which may be negative or repeat. Throws RangeError for others.
Shape reduced_shape(Shape shape, const std::vector<Index>& axes);

}  // namespace molweave
