// Differentiable matrix products of f32 and f64 tensors.
//
// Each element is one chain of multiply-adds in the order of the inner axis, so a row of the
// result has the same bits whatever other rows it is computed with.
#pragma once

#include <optional>

#include "molweave/core/elementwise.h"
#include "molweave/core/tensor.h"

namespace molweave {

struct MatmulOptions {
  bool transpose_a = false;
  bool transpose_b = false;
};

/// [m, k] times [k, n] -> [m, n], after any transposition. Gives zeros if k is 0.
/// Throws ShapeError if the operands are not such matrices.
Tensor matmul(const Tensor& a, const Tensor& b, const MatmulOptions& options = {});

/// activation(x * weight + bias) in one pass: [rows, inputs], [inputs, outputs], [outputs].
Tensor linear(const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias,
              Activation activation = Activation::kNone);

/// The same matrix, also laid out for the product's kernel. Use it for a right-hand operand that
/// serves many products: each saves a pass over it.
Tensor prepack(const Tensor& matrix);

}  // namespace molweave
