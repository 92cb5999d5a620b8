// Differentiable arithmetic on each element of f32 and f64 tensors.
//
// Two operands have one type, and their shapes broadcast as in NumPy; otherwise the op throws
// InvalidArgument or ShapeError. NaN propagates through every op.
#pragma once

#include "molweave/core/tensor.h"

namespace molweave {

Tensor operator+(const Tensor& a, const Tensor& b);
Tensor operator-(const Tensor& a, const Tensor& b);
Tensor operator*(const Tensor& a, const Tensor& b);
Tensor operator/(const Tensor& a, const Tensor& b);

Tensor operator+(const Tensor& a, double b);
Tensor operator-(const Tensor& a, double b);
Tensor operator*(const Tensor& a, double b);
Tensor operator/(const Tensor& a, double b);

Tensor operator+(double a, const Tensor& b);
Tensor operator-(double a, const Tensor& b);
Tensor operator*(double a, const Tensor& b);
Tensor operator/(double a, const Tensor& b);

Tensor operator-(const Tensor& x);

Tensor exp(const Tensor& x);
Tensor log(const Tensor& x);
Tensor sqrt(const Tensor& x);
Tensor tanh(const Tensor& x);
/// The error function.
Tensor erf(const Tensor& x);
/// 1 / (1 + exp(-x)).
Tensor sigmoid(const Tensor& x);
/// log(1 + exp(x)), without overflow.
Tensor softplus(const Tensor& x);
/// max(x, 0). The gradient at 0 is 0.
Tensor relu(const Tensor& x);

/// x, but no less than `low` and no more than `high`. The gradient outside them is 0.
Tensor clamp(const Tensor& x, double low, double high);

/// What linear() and gather_sum() can apply to their result as they write it.
enum class Activation : std::uint8_t {
  kNone,
  kRelu,
  kTanh,
  kShiftedSoftplus,  ///< softplus(x) - log(2), which is smooth and passes through 0.
};
Tensor activate(const Tensor& x, Activation activation);

}  // namespace molweave
