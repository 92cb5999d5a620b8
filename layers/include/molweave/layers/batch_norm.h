// Batch normalization.
#pragma once

#include "molweave/layers/parameters.h"

namespace molweave {

struct BatchNormOptions {
  Index width = 0;
  double epsilon = 1e-3;  ///< Added to the variance.
  double rate = 0.1;      ///< How far each step moves the running statistics toward the batch's.
};

/// y = gamma (x - mean) / sqrt(variance + epsilon) + beta, for each column. Ioffe and Szegedy,
/// 2015.
///
/// Training uses the mean and variance of the batch, and hands running averages of them to
/// Context::store_statistics(). Prediction uses those averages, so its rows do not affect each
/// other.
class BatchNorm {
 public:
  /// Throws InvalidArgument unless epsilon is positive and the rate is in (0, 1].
  BatchNorm(const Scope& scope, const BatchNormOptions& options);

  /// [rows, width] -> [rows, width].
  Tensor operator()(const Context& context, const Tensor& x) const;

 private:
  BatchNormOptions options_;
  ParameterId gamma_;
  ParameterId beta_;
  ParameterId mean_;
  ParameterId variance_;
};

}  // namespace molweave
