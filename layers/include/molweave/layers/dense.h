// Fully connected layers: Linear, Dropout and Mlp.
#pragma once

#include <optional>
#include <vector>

#include "molweave/core/elementwise.h"
#include "molweave/layers/batch_norm.h"
#include "molweave/layers/parameters.h"

namespace molweave {

struct LinearOptions {
  Index inputs = 0;
  Index outputs = 0;
  bool bias = true;
  Activation activation = Activation::kNone;
  bool batch_norm = false;  ///< Before the activation, in the scope "norm".
  /// If given, the bias starts at 0. By default both start as by fan_in_uniform().
  Initializer initializer;
};

/// y = activation(x W + b). Parameters: "weight" [inputs, outputs] and "bias" [outputs].
class Linear {
 public:
  Linear(const Scope& scope, const LinearOptions& options);

  /// [rows, inputs] -> [rows, outputs].
  Tensor operator()(const Context& context, const Tensor& x) const;

 private:
  ParameterId weight_;
  std::optional<ParameterId> bias_;
  std::optional<BatchNorm> norm_;
  Activation activation_;
};

/// In training, zeroes each element with probability `rate` and scales the rest by 1 / (1 - rate).
/// Otherwise does nothing. Srivastava et al., 2014.
class Dropout {
 public:
  /// Throws InvalidArgument unless 0 <= rate < 1.
  Dropout(const Scope& scope, double rate);

  /// The mask depends on the context's key, the scope and `use`. Number the uses of one Dropout
  /// within a pass, or they will share a mask.
  Tensor operator()(const Context& context, const Tensor& x, Index use = 0) const;

  bool active(const Context& context) const { return context.training() && rate_ > 0; }

 private:
  std::string name_;
  double rate_;
};

struct MlpOptions {
  Index inputs = 0;
  std::vector<Index> hidden;  ///< The widths of the hidden layers; may be empty.
  Index outputs = 0;
  double dropout = 0;
  Activation activation = Activation::kRelu;  ///< Of the hidden layers.
  Activation output_activation = Activation::kNone;
  Initializer initializer;  ///< As in LinearOptions.
};

/// Linear layers "0", "1", ..., with dropout after each but the last.
class Mlp {
 public:
  Mlp(const Scope& scope, const MlpOptions& options);

  /// [rows, inputs] -> [rows, outputs].
  Tensor operator()(const Context& context, const Tensor& x) const;

 private:
  std::vector<Linear> layers_;
  Dropout dropout_;
};

}  // namespace molweave
