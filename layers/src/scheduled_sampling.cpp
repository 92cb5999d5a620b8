#include "molweave/layers/scheduled_sampling.h"

#include <cmath>

#include "molweave/core/array_ops.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/elementwise.h"
#include "molweave/core/gather_scatter.h"
#include "molweave/core/reduce.h"
#include "molweave/core/tape.h"

namespace molweave {
namespace {

Tensor with_rows_replaced(std::string_view op, const Tensor& inputs, const Tensor& mask,
                          const Tensor& rows) {
  if (mask.shape() != Shape{inputs.dim(0)}) {
    detail::fail<ShapeError>("{}: choices of shape {} for inputs of shape {}", op,
                             to_string(mask.shape()), to_string(inputs.shape()));
  }
  return tensor_scatter_nd_update(inputs, where(mask), rows);
}

}  // namespace

double SamplingSchedule::probability(Index step) const {
  if (!(step >= 0 && steps > 0 && ceiling >= 0 && ceiling <= 1)) {
    detail::fail<InvalidArgument>("SamplingSchedule: step {} of {} with the ceiling {}", step,
                                  steps, ceiling);
  }
  const double t = static_cast<double>(step) / steps;
  const double truth = curve == Curve::kLinear        ? std::max(1 - t, 0.0)
                       : curve == Curve::kExponential ? std::exp(-t)
                                                      : steps / (steps + std::exp(t));
  return ceiling * (1 - truth);
}

Tensor sample_classes(RandomKey key, const Tensor& logits) {
  if (logits.rank() != 2 || logits.dim(1) == 0) {
    detail::fail<ShapeError>("sample_classes: shape {} is not [rows, classes]",
                             to_string(logits.shape()));
  }
  const Index classes = logits.dim(1);
  const Tensor chances = exp(log_softmax(cast(stop_gradient(logits), DType::kF64)));
  std::vector<Id> drawn(logits.dim(0));
  for (Index row = 0; row < std::ssize(drawn); ++row) {
    const std::span<const double> own = chances.values<double>().subspan(row * classes, classes);
    if (std::isnan(own.front()))
      detail::fail<InvalidArgument>("sample_classes: row {} gives no probabilities", row);
    double left = key.uniform(row);
    for (Id id = 0; id < classes && left >= 0; left -= own[id++]) {
      if (own[id] > 0) drawn[row] = id;
    }
  }
  return tensor<Id>(drawn);
}

Tensor sample_mask(RandomKey key, Index rows, double probability) {
  return cast(random_bernoulli(key, {rows}, probability), DType::kBool);
}

Tensor sample_ids(RandomKey key, const Tensor& logits, double probability) {
  const Tensor classes = sample_classes(key.derive("class"), logits);
  return select(sample_mask(key.derive("mask"), classes.size(), probability), classes,
                full(classes.shape(), -1, DType::kI32));
}

Tensor scheduled_embedding_mix(const Tensor& ids, const Tensor& true_inputs, const Tensor& table) {
  const Tensor mask = cast(relu(cast(ids, DType::kF64) + 1), DType::kBool);
  return with_rows_replaced("scheduled_embedding_mix", true_inputs, mask,
                            gather(table, boolean_mask(ids, mask)));
}

Tensor scheduled_output_mix(const Tensor& mask, const Tensor& outputs, const Tensor& true_inputs,
                            const std::function<Tensor(const Tensor&)>& to_input) {
  const Tensor chosen = boolean_mask(outputs, mask);
  return with_rows_replaced("scheduled_output_mix", true_inputs, mask,
                            to_input ? to_input(chosen) : chosen);
}

}  // namespace molweave
