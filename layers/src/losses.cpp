#include "molweave/layers/losses.h"

#include <cmath>

#include "molweave/core/detail/fail.h"
#include "molweave/core/elementwise.h"
#include "molweave/core/reduce.h"
#include "molweave/core/tape.h"

namespace molweave {
namespace {

struct MaskedLabels {
  Tensor values;   // 0 where missing.
  Tensor present;  // 1 or 0.
};

MaskedLabels masked(std::string_view op, const Tensor& predictions, const Tensor& labels) {
  if (labels.shape() != predictions.shape()) {
    detail::fail<ShapeError>("{}: labels have shape {} and predictions {}", op,
                             to_string(labels.shape()), to_string(predictions.shape()));
  }
  Tensor values = cast(stop_gradient(labels), DType::kF64);
  Tensor present = Tensor::uninitialized(labels.shape(), DType::kBool);
  auto flag = present.mutable_values<bool>().begin();
  for (double& value : values.mutable_values<double>()) {
    *flag++ = !std::isnan(value);
    if (std::isnan(value)) value = 0;
  }
  return {cast(values, predictions.dtype()), cast(present, predictions.dtype())};
}

}  // namespace

Tensor squared_error(const Tensor& predictions, const Tensor& labels) {
  const auto [values, present] = masked("squared_error", predictions, labels);
  const Tensor error = (predictions - values) * present;
  return error * error;
}

Tensor absolute_error(const Tensor& predictions, const Tensor& labels) {
  const auto [values, present] = masked("absolute_error", predictions, labels);
  const Tensor error = (predictions - values) * present;
  return relu(error) + relu(-error);
}

Tensor binary_cross_entropy(const Tensor& logits, const Tensor& labels) {
  const auto [values, present] = masked("binary_cross_entropy", logits, labels);
  return (softplus(logits) - logits * values) * present;
}

Tensor cross_entropy(const Tensor& logits, const Tensor& labels) {
  if (logits.rank() != 2 || labels.shape() != Shape{logits.dim(0)}) {
    detail::fail<ShapeError>(
        "cross_entropy: shapes are {} and {}; expected [rows, classes] and [rows]",
        to_string(logits.shape()), to_string(labels.shape()));
  }
  const Index classes = logits.dim(1);
  const Tensor numbers = cast(stop_gradient(labels), DType::kF64);
  Tensor chosen = zeros(logits.shape(), DType::kBool);
  const std::span<bool> flags = chosen.mutable_values<bool>();
  for (Index row = 0; row < labels.size(); ++row) {
    const double label = numbers.values<double>()[row];
    if (std::isnan(label)) continue;
    if (label < 0 || label >= static_cast<double>(classes) || label != std::floor(label)) {
      detail::fail<RangeError>("cross_entropy: labels[{}] = {} is not one of the {} classes", row,
                               label, classes);
    }
    flags[row * classes + static_cast<Index>(label)] = true;
  }
  return -sum(log_softmax(logits) * cast(chosen, logits.dtype()), 1);
}

}  // namespace molweave
