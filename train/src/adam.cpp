#include "molweave/train/adam.h"

#include <cmath>

#include "molweave/core/detail/adam_step.h"
#include "molweave/core/detail/fail.h"

namespace molweave {

using detail::fail;

Adam::Adam(const AdamOptions& options) : options_(options) {
  const auto is_decay = [](double beta) { return beta >= 0 && beta < 1; };
  if (!is_decay(options.beta1) || !is_decay(options.beta2) || !(options.epsilon > 0)) {
    fail<InvalidArgument>("Adam: betas {} and {} must be in [0, 1), and epsilon {} positive",
                          options.beta1, options.beta2, options.epsilon);
  }
}

void Adam::step(Parameters& parameters, const std::vector<Tensor>& gradients,
                double learning_rate) {
  if (std::ssize(gradients) != parameters.size()) {
    fail<ShapeError>("Adam: {} gradients for {} parameters", gradients.size(), parameters.size());
  }
  for (ParameterId id = 0; id < parameters.size(); ++id) {
    const Tensor& value = parameters[id];
    if (gradients[id].shape() != value.shape()) {
      fail<ShapeError>("Adam: the gradient of \"{}\" has shape {}; expected {}",
                       parameters.names()[id], to_string(gradients[id].shape()),
                       to_string(value.shape()));
    }
    if (id == std::ssize(means_)) {
      means_.push_back(zeros(value.shape(), value.dtype()));
      squares_.push_back(zeros(value.shape(), value.dtype()));
    }
  }
  const auto steps = static_cast<double>(++steps_);
  const double root_correction = std::sqrt(1 - std::pow(options_.beta2, steps));
  const detail::AdamCoefficients coefficients{
      .beta1 = options_.beta1,
      .beta2 = options_.beta2,
      .step_size = learning_rate * root_correction / (1 - std::pow(options_.beta1, steps)),
      .epsilon = options_.epsilon * root_correction};
  for (ParameterId id = 0; id < parameters.size(); ++id) {
    detail::adam_step(parameters[id], means_[id], squares_[id], gradients[id], coefficients);
  }
}

}  // namespace molweave
