// Layers along a sequence: a gated recurrent cell and a convolution.
#pragma once

#include "molweave/core/segments.h"
#include "molweave/layers/dense.h"

namespace molweave {

struct GruOptions {
  Index inputs = 0;
  Index width = 0;
};

/// Cho et al., 2014, with the reset gate after the product, as in PyTorch. The linear layers
/// "input" and "state" each give three parts, r, z and n:
///
///     r = sigmoid(x_r + h_r),  z = sigmoid(x_z + h_z),  h' = z h + (1 - z) tanh(x_n + r h_n)
class GruCell {
 public:
  GruCell(const Scope& scope, const GruOptions& options);

  /// [rows, inputs] and [rows, width] -> the next state.
  Tensor operator()(const Context& context, const Tensor& input, const Tensor& state) const;

 private:
  Index width_;
  Linear input_;
  Linear state_;
};

struct Conv1dOptions {
  Index inputs = 0;
  Index outputs = 0;
  Index size = 3;
  Index dilation = 1;
  Activation activation = Activation::kNone;
  Initializer initializer = glorot_uniform();
};

/// y(t) = activation(bias + sum over k of x(t + (k - (size - 1) / 2) dilation) kernel[k]), with x
/// taken as 0 outside its own sequence. Parameters: "kernel" [size, inputs, outputs] and "bias".
class Conv1d {
 public:
  /// Throws InvalidArgument unless the size and the dilation are 1 to 2^20.
  Conv1d(const Scope& scope, const Conv1dOptions& options);

  /// [positions, inputs] -> [positions, outputs]. Sequences of any lengths lie end to end, without
  /// padding, as atoms do in a batch. Throws OrderError unless `sequences` is sorted.
  Tensor operator()(const Context& context, const Tensor& x, const Segments& sequences) const;

 private:
  Conv1dOptions options_;
  ParameterId kernel_;
  ParameterId bias_;
};

}  // namespace molweave
