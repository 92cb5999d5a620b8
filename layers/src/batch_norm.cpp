#include "molweave/layers/batch_norm.h"

#include "molweave/core/detail/fail.h"
#include "molweave/core/elementwise.h"
#include "molweave/core/reduce.h"

namespace molweave {

BatchNorm::BatchNorm(const Scope& scope, const BatchNormOptions& options)
    : options_(options),
      gamma_(scope.parameter("gamma", {options.width}, constant(1))),
      beta_(scope.parameter("beta", {options.width}, constant(0))),
      mean_(scope.parameter("mean", {options.width}, constant(0), ParameterRole::kStatistic)),
      variance_(
          scope.parameter("variance", {options.width}, constant(1), ParameterRole::kStatistic)) {
  if (!(options.epsilon > 0 && options.rate > 0 && options.rate <= 1)) {
    detail::fail<InvalidArgument>("BatchNorm: epsilon {} must be positive, and rate {} in (0, 1]",
                                  options.epsilon, options.rate);
  }
}

Tensor BatchNorm::operator()(const Context& context, const Tensor& x) const {
  if (x.rank() != 2 || x.dim(1) != options_.width) {
    detail::fail<ShapeError>("BatchNorm: shape {} is not [rows, {}]", to_string(x.shape()),
                             options_.width);
  }
  // One row has no spread to measure.
  const bool measuring = context.training() && x.dim(0) > 1;
  const Tensor centre = measuring ? mean(x, 0) : context[mean_];
  const Tensor centred = x - centre;
  const Tensor variance = measuring ? mean(centred * centred, 0) : context[variance_];
  if (measuring) {
    for (const auto& [id, value] : {std::pair(mean_, centre), {variance_, variance}}) {
      const Tensor before = stop_gradient(context[id]);
      context.set_statistic(id, before + options_.rate * (stop_gradient(value) - before));
    }
  }
  return centred * (context[gamma_] / sqrt(variance + options_.epsilon)) + context[beta_];
}

}  // namespace molweave
