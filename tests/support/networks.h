// Gradient checks for layers.
#pragma once

#include "molweave/layers/parameters.h"
#include "support/tensors.h"

namespace molweave {

inline Parameters in_f64(Parameters parameters) {
  for (ParameterId id = 0; id < parameters.size(); ++id)
    parameters[id] = cast(parameters[id], DType::kF64);
  return parameters;
}

/// Checks, in f64, the gradient of `forward` with respect to every parameter.
inline testing::AssertionResult parameter_gradients_match(
    const Parameters& parameters, const std::function<Tensor(const Context&)>& forward) {
  return gradient_matches(
      [&](const std::vector<Tensor>& values) {
        Parameters point = parameters;
        for (ParameterId id = 0; id < point.size(); ++id) point[id] = values[id];
        return forward(Context(point));
      },
      in_f64(parameters).values());
}

}  // namespace molweave
