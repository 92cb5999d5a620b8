#include "molweave/layers/nonlinearity.h"

#include <numbers>

namespace molweave {

Activation Nonlinearity::fused() const {
  if (kind == Kind::kTanh) return Activation::kTanh;
  return kind == Kind::kRelu && negative_slope == 0 ? Activation::kRelu : Activation::kNone;
}

Tensor Nonlinearity::finish(const Tensor& x) const {
  if (fused() != Activation::kNone) return x;
  if (kind == Kind::kGelu) return x * (0.5 + 0.5 * erf(x * (1 / std::numbers::sqrt2)));
  const Tensor positive = relu(x);
  const Tensor negative = x - positive;
  return positive + (kind == Kind::kElu ? exp(negative) - 1.0 : negative_slope * negative);
}

}  // namespace molweave
