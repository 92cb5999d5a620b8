// Checks the tape's gradients of a function against central finite differences.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "molweave/core/tensor.h"

namespace molweave {

struct GradientCheckOptions {
  /// In f64 this step leaves errors near 1e-10: rounding over the step, plus the step squared.
  double step = 1e-6;
  /// The largest allowed |analytic - numeric| / (1 + |numeric|).
  double tolerance = 1e-6;
};

struct GradientCheck {
  bool passed = true;
  double worst_error = 0;
  /// The input, the element and both derivatives where the error is worst.
  std::string message;

  explicit operator bool() const { return passed; }
};

/// Compares both derivatives of a fixed random weighting of `function`'s result, with respect to
/// every element of every input. Choose inputs away from kinks, such as relu's at 0.
/// Throws InvalidArgument unless the inputs and the result are f64.
GradientCheck check_gradients(const std::function<Tensor(const std::vector<Tensor>&)>& function,
                              const std::vector<Tensor>& inputs,
                              const GradientCheckOptions& options = {});

GradientCheck check_gradients(const std::function<Tensor(const Tensor&)>& function,
                              const Tensor& input, const GradientCheckOptions& options = {});

}  // namespace molweave
