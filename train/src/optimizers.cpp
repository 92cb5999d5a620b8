#include "molweave/train/optimizers.h"

#include <algorithm>
#include <functional>

#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/numbering.h"
#include "molweave/core/detail/parallel.h"
#include "row_updates.h"

namespace molweave {

using detail::fail;

namespace {

// A constant, with each row named once.
Gradient merged(const Gradient& gradient) {
  const Tensor values = stop_gradient(gradient.values);
  if (!gradient.rows) return {values};
  detail::Numbering<Id, std::identity> distinct(gradient.rows->size());
  std::vector<Id> places;
  for (const Id row : gradient.rows->ids()) places.push_back(distinct.number(row));
  return {segment_sum(values, Segments::unsorted(std::move(places), std::ssize(distinct.keys()))),
          Segments::unsorted(distinct.keys(), gradient.rows->count())};
}

void check_fit(const std::string& name, const Tensor& value, const Gradient& gradient) {
  Shape shape = gradient.values.shape();
  if (gradient.rows) shape.front() = gradient.rows->count();
  if (shape != value.shape() || gradient.values.dtype() != value.dtype()) {
    fail<ShapeError>("optimizer: the gradient of \"{}\" is {}{}; expected {}{}", name,
                     to_string(gradient.values.dtype()), to_string(shape), to_string(value.dtype()),
                     to_string(value.shape()));
  }
}

void clip(std::vector<Gradient>& gradients, double most) {
  double squares = 0;
  for (const Gradient& gradient : gradients) squares += detail::squared_norm(gradient.values);
  if (squares <= most * most) return;
  for (Gradient& gradient : gradients)
    gradient.values = gradient.values * (most / std::sqrt(squares));
}

}  // namespace

Optimizer::Optimizer(const StepOptions& options) : step_options_(options) {
  if (!(options.clip_norm >= 0 && options.weight_decay >= 0 &&
        std::isfinite(options.weight_decay))) {
    fail<InvalidArgument>("optimizer: clip_norm {} and weight_decay {} must be 0 or more",
                          options.clip_norm, options.weight_decay);
  }
}

void Optimizer::step(Parameters& parameters, const std::vector<Tensor>& gradients,
                     double learning_rate) {
  std::vector<Gradient> whole(gradients.size());
  for (std::size_t i = 0; i < whole.size(); ++i) whole[i].values = gradients[i];
  sparse_step(parameters, whole, learning_rate);
}

void Optimizer::sparse_step(Parameters& parameters, const std::vector<Gradient>& gradients,
                            double learning_rate) {
  if (std::ssize(gradients) != parameters.size()) {
    fail<ShapeError>("optimizer: {} gradients for {} parameters", gradients.size(),
                     parameters.size());
  }
  if (!std::isfinite(learning_rate))
    fail<InvalidArgument>("optimizer: the learning rate is {}", learning_rate);
  std::vector<ParameterId> weights;
  std::vector<Gradient> ready;
  for (ParameterId id = 0; id < parameters.size(); ++id) {
    if (parameters.roles()[id] != ParameterRole::kWeight) continue;
    weights.push_back(id);
    ready.push_back(merged(gradients[id]));
    check_fit(parameters.names()[id], parameters[id], ready.back());
  }
  if (step_options_.clip_norm > 0) clip(ready, step_options_.clip_norm);
  states_.resize(parameters.size());
  ++steps_;
  detail::parallel_tasks(std::ssize(weights), [&](Index number) {
    Tensor& value = parameters[weights[number]];
    if (step_options_.weight_decay > 0)
      value = value * (1 - learning_rate * step_options_.weight_decay);
    update({value, states_[weights[number]], ready[number], learning_rate, steps_});
  });
}

std::vector<Tensor> Optimizer::state(ParameterId id) const {
  return id >= 0 && id < std::ssize(states_) ? states_[id] : std::vector<Tensor>();
}

void Optimizer::restore(const Parameters& parameters, std::vector<std::vector<Tensor>> states,
                        Index steps) {
  if (std::ssize(states) != parameters.size() || steps < 0) {
    fail<ShapeError>("optimizer: {} states after {} steps, for {} parameters", states.size(), steps,
                     parameters.size());
  }
  for (ParameterId id = 0; id < parameters.size(); ++id) {
    if (states[id].empty()) continue;
    Tensor value = parameters.values()[id];
    std::vector<Tensor> expected;
    update({value, expected, {zeros(value.shape(), value.dtype())}, 0, 1});
    if (!std::ranges::equal(states[id], expected, {}, &Tensor::shape, &Tensor::shape)) {
      fail<ShapeError>("optimizer: the state of \"{}\" does not fit it", parameters.names()[id]);
    }
  }
  states_ = std::move(states);
  steps_ = steps;
}

Adam::Adam(const AdamOptions& options, const StepOptions& step)
    : Optimizer(step), options_(options) {
  const auto is_decay = [](double beta) { return beta >= 0 && beta < 1; };
  if (!is_decay(options.beta1) || !is_decay(options.beta2) || !(options.epsilon > 0)) {
    fail<InvalidArgument>("Adam: betas {} and {} must be in [0, 1), and epsilon {} positive",
                          options.beta1, options.beta2, options.epsilon);
  }
}

void Adam::update(const Update& update) const {
  const auto& [value, moments, gradient, rate, step] = update;
  if (moments.empty()) moments.assign(2, zeros(value.shape(), value.dtype()));
  detail::adam_step(value, moments[0], moments[1], gradient.dense(),
                    detail::adam_coefficients(options_, rate, step));
}

Adagrad::Adagrad(const AdagradOptions& options, const StepOptions& step)
    : Optimizer(step), options_(options) {
  if (!(options.initial_accumulator > 0)) {
    fail<InvalidArgument>("Adagrad: initial_accumulator is {}; expected a positive number",
                          options.initial_accumulator);
  }
}

void Adagrad::update(const Update& update) const {
  const auto& [value, state, gradient, rate, step] = update;
  const auto& [values, rows] = gradient;
  if (state.empty()) state = {full(value.shape(), options_.initial_accumulator, value.dtype())};
  detail::add_to_rows(state[0], rows, values * values);
  detail::add_to_rows(value, rows, -rate * values / sqrt(detail::rows_of(state[0], rows)));
}

}  // namespace molweave
