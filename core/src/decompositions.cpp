#include "molweave/core/detail/decompositions.h"

#include <Eigen/Eigenvalues>

#include "molweave/core/eigen.h"
#include "molweave/core/elementwise.h"
#include "molweave/core/matmul.h"

namespace molweave::detail {
namespace {

Eigen::MatrixXd to_eigen(const Tensor& matrix) {
  return as_eigen<double>(cast(matrix, DType::kF64));
}

Tensor from_eigen(const Eigen::MatrixXd& matrix) {
  Tensor result = Tensor::uninitialized({matrix.rows(), matrix.cols()}, DType::kF64);
  as_mutable_eigen<double>(result) = matrix;
  return result;
}

}  // namespace

Tensor orthonormal_columns(const Tensor& matrix) {
  const Eigen::HouseholderQR<Eigen::MatrixXd> qr(to_eigen(matrix));
  Eigen::MatrixXd q = qr.householderQ() * Eigen::MatrixXd::Identity(qr.rows(), qr.cols());
  for (Index column = 0; column < q.cols(); ++column) {
    if (qr.matrixQR()(column, column) < 0) q.col(column) *= -1;
  }
  return cast(from_eigen(q), matrix.dtype());
}

Tensor symmetric_power(const Tensor& matrix, double exponent, double ridge) {
  if (matrix.size() == 0) return matrix;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(to_eigen(matrix));
  std::vector<double> powers(solver.eigenvalues().begin(), solver.eigenvalues().end());
  for (double& value : powers) value = std::pow(std::max(value, 0.0) + ridge, exponent);
  const Tensor vectors = from_eigen(solver.eigenvectors());
  return cast(matmul(vectors * tensor<double>(powers), vectors, {.transpose_b = true}),
              matrix.dtype());
}

}  // namespace molweave::detail
