#include "molweave/layers/dense.h"

#include "molweave/core/detail/fail.h"
#include "molweave/core/matmul.h"

namespace molweave {

Linear::Linear(const Scope& scope, const LinearOptions& options) : activation_(options.activation) {
  const Initializer usual = fan_in_uniform(options.inputs);
  weight_ = scope.parameter("weight", {options.inputs, options.outputs},
                            options.initializer ? options.initializer : usual);
  if (options.bias) {
    bias_ = scope.parameter("bias", {options.outputs}, options.initializer ? constant(0) : usual);
  }
  if (options.batch_norm) norm_.emplace(scope / "norm", BatchNormOptions{.width = options.outputs});
}

Tensor Linear::operator()(const Context& context, const Tensor& x) const {
  const std::optional<Tensor> bias = bias_ ? std::optional(context[*bias_]) : std::nullopt;
  if (!norm_) return linear(x, context[weight_], bias, activation_);
  return activate((*norm_)(context, linear(x, context[weight_], bias)), activation_);
}

Dropout::Dropout(const Scope& scope, double rate) : name_(scope.path()), rate_(rate) {
  if (!(rate >= 0 && rate < 1)) {
    detail::fail<InvalidArgument>("Dropout: rate is {}; expected at least 0 and below 1", rate);
  }
}

Tensor Dropout::operator()(const Context& context, const Tensor& x, Index use) const {
  if (!active(context)) return x;
  const RandomKey key = context.key().derive(name_).derive(use);
  return x * (random_bernoulli(key, x.shape(), 1 - rate_, x.dtype()) * (1 / (1 - rate_)));
}

Mlp::Mlp(const Scope& scope, const MlpOptions& options)
    : dropout_(scope / "dropout", options.dropout) {
  Index inputs = options.inputs;
  const auto add_layer = [&](Index outputs, Activation activation) {
    layers_.emplace_back(scope / std::to_string(layers_.size()),
                         LinearOptions{.inputs = inputs,
                                       .outputs = outputs,
                                       .activation = activation,
                                       .initializer = options.initializer});
    inputs = outputs;
  };
  for (const Index width : options.hidden) add_layer(width, options.activation);
  add_layer(options.outputs, options.output_activation);
}

Tensor Mlp::operator()(const Context& context, const Tensor& x) const {
  Tensor y = layers_.front()(context, x);
  for (Index i = 1; i < std::ssize(layers_); ++i) y = layers_[i](context, dropout_(context, y, i));
  return y;
}

}  // namespace molweave
