#include "molweave/core/gradient_check.h"

#include <cmath>
#include <limits>

#include "molweave/core/detail/fail.h"
#include "molweave/core/elementwise.h"
#include "molweave/core/random.h"
#include "molweave/core/reduce.h"
#include "molweave/core/tape.h"

namespace molweave {
namespace {

const Tensor& checked_f64(const Tensor& x) {
  if (x.dtype() != DType::kF64) {
    detail::fail<InvalidArgument>("check_gradients: inputs and result must be f64, not {}",
                                  to_string(x.dtype()));
  }
  return x;
}

}  // namespace

GradientCheck check_gradients(const std::function<Tensor(const std::vector<Tensor>&)>& function,
                              const std::vector<Tensor>& inputs,
                              const GradientCheckOptions& options) {
  // Unequal weights expose a rule that sends a gradient to the wrong element.
  const auto weighted = [&](const std::vector<Tensor>& point) {
    const Tensor result = checked_f64(function(point));
    return sum(result * random_uniform(RandomKey(1), result.shape(), 0.5, 1.5, DType::kF64));
  };
  Tape tape;
  std::vector<Tensor> watched;
  watched.reserve(inputs.size());
  for (const Tensor& input : inputs) watched.push_back(tape.watch(checked_f64(input)));
  const std::vector<Tensor> gradients = tape.gradients(weighted(watched), watched);

  GradientCheck check;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    for (Index element = 0; element < inputs[input].size(); ++element) {
      const auto shifted = [&](double shift) {
        std::vector<Tensor> point = inputs;
        point[input].mutable_values<double>()[element] += shift;
        return weighted(point).item();
      };
      const double numeric = (shifted(options.step) - shifted(-options.step)) / (2 * options.step);
      const double analytic = gradients[input].values<double>()[element];
      double error = std::abs(analytic - numeric) / (1 + std::abs(numeric));
      if (std::isnan(error)) error = std::numeric_limits<double>::infinity();
      if (error <= check.worst_error) continue;
      check.worst_error = error;
      check.message = fmt::format("input {}, element {}: the tape gives {}, differences give {}",
                                  input, element, analytic, numeric);
    }
  }
  check.passed = check.worst_error <= options.tolerance;
  return check;
}

GradientCheck check_gradients(const std::function<Tensor(const Tensor&)>& function,
                              const Tensor& input, const GradientCheckOptions& options) {
  return check_gradients([&](const std::vector<Tensor>& point) { return function(point.front()); },
                         std::vector{input}, options);
}

}  // namespace molweave
