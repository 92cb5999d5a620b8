// The activations of a D-MPNN and of a network's head, including those that no op fuses.
#pragma once

#include "molweave/core/elementwise.h"

namespace molweave {

struct Nonlinearity {
  enum class Kind : std::uint8_t { kRelu, kTanh, kGelu, kElu };
  Kind kind = Kind::kRelu;
  double negative_slope = 0;  ///< Makes kRelu leaky.

  /// finish(activate(x, fused())) is the whole function, so an op can do the first part.
  Activation fused() const;
  Tensor finish(const Tensor& x) const;
  Tensor operator()(const Tensor& x) const { return finish(activate(x, fused())); }

  bool operator==(const Nonlinearity&) const = default;
};

}  // namespace molweave
