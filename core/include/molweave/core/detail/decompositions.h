// What the library needs of matrix decompositions. Eigen stays behind these, in one source file.
// They compute in f64, return their argument's type, and are not differentiable.
#pragma once

#include "molweave/core/tensor.h"

namespace molweave::detail {

/// Q of the QR decomposition of a matrix with no more columns than rows, for an R whose diagonal is
/// not negative. Of a normal random matrix, that is uniform among orthogonal ones (Mezzadri, 2007).
Tensor orthonormal_columns(const Tensor& matrix);

/// (matrix + ridge I)^exponent, for a symmetric matrix that rounding alone may make indefinite.
Tensor symmetric_power(const Tensor& matrix, double exponent, double ridge);

}  // namespace molweave::detail
