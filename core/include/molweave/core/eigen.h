// Views between tensors and Eigen's matrices, without a copy. Opt-in: link Eigen3::Eigen yourself.
#pragma once

#include <Eigen/Core>

#include "molweave/core/error.h"
#include "molweave/core/tensor.h"

namespace molweave {

template <Element T>
using EigenMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

namespace detail {

inline Index eigen_columns(const Tensor& x) {
  if (x.rank() != 1 && x.rank() != 2) {
    throw ShapeError("as_eigen: shape " + to_string(x.shape()) + " is no vector or matrix");
  }
  return x.rank() == 1 ? 1 : x.dim(1);
}

}  // namespace detail

/// A matrix, or a vector as one column. Valid while `x` or a copy of it lives.
template <Element T>
Eigen::Map<const EigenMatrix<T>> as_eigen(const Tensor& x) {
  const Index columns = detail::eigen_columns(x);
  return {x.values<T>().data(), x.dim(0), columns};
}

/// For writing, under the rules of Tensor::mutable_values().
template <Element T>
Eigen::Map<EigenMatrix<T>> as_mutable_eigen(Tensor& x) {
  const Index columns = detail::eigen_columns(x);
  return {x.mutable_values<T>().data(), x.dim(0), columns};
}

/// A tensor over a matrix, map or block, under the rules of view(). Eigen's vectors get rank 1.
/// Throws InvalidArgument unless the elements are contiguous and row-major; the transpose of a
/// column-major matrix is.
template <class Derived>
Tensor view(const Eigen::DenseBase<Derived>& dense) {
  const Derived& m = dense.derived();
  if ((m.cols() > 1 && m.colStride() != 1) || (m.rows() > 1 && m.rowStride() != m.cols())) {
    throw InvalidArgument("view: the matrix is not contiguous and row-major");
  }
  return view(std::span<const typename Derived::Scalar>(m.data(), m.size()),
              Derived::IsVectorAtCompileTime ? Shape{m.size()} : Shape{m.rows(), m.cols()});
}

}  // namespace molweave
