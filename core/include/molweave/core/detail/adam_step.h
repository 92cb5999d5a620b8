// The fused update behind the Adam optimizer.
#pragma once

#include "molweave/core/tensor.h"

namespace molweave::detail {

struct AdamCoefficients {
  double beta1;
  double beta2;
  double step_size;  // The learning rate, with both bias corrections.
  double epsilon;
};

/// Updates `value` and both moments in place, in one threaded pass:
///   mean += (1 - beta1) (grad - mean);  square += (1 - beta2) (grad^2 - square);
///   value -= step_size * mean / (sqrt(square) + epsilon).
void adam_step(Tensor& value, Tensor& mean, Tensor& square, const Tensor& grad,
               const AdamCoefficients& coefficients);

}  // namespace molweave::detail
