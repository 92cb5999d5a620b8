// The Adam optimizer.
#pragma once

#include <vector>

#include "molweave/layers/parameters.h"

namespace molweave {

struct AdamOptions {
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;  ///< Added to the root of the bias-corrected second moment.
};

/// Kingma and Ba, 2015. One Adam serves one Parameters.
class Adam {
 public:
  /// Throws InvalidArgument unless both betas are in [0, 1) and epsilon is positive.
  explicit Adam(const AdamOptions& options = {});

  /// Moves each parameter against its gradient. Snapshots of `parameters` keep their values.
  /// Throws ShapeError, and changes nothing, unless each parameter has a gradient of its shape.
  void step(Parameters& parameters, const std::vector<Tensor>& gradients, double learning_rate);

 private:
  AdamOptions options_;
  Index steps_ = 0;
  std::vector<Tensor> means_;
  std::vector<Tensor> squares_;
};

}  // namespace molweave
