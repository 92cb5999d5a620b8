// The gradient is taken as a matrix of its first axis by all the rest. Once that axis has been
// dealt with, it is moved to the end; after the last, every axis is back in its place.
#include "molweave/core/detail/decompositions.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/matmul.h"
#include "molweave/core/shaping.h"
#include "row_updates.h"

namespace molweave {
namespace {

// A parameter's state: these, then the statistic and the root of each axis.
enum Slot : std::uint8_t { kMomentum, kAdamMean, kAdamSquare, kFirstAxis };

Tensor identity(Index size) {
  Tensor matrix = zeros({size, size}, DType::kF64);
  for (Index i = 0; i < size; ++i) matrix.mutable_values<double>()[i * size + i] = 1;
  return matrix;
}

std::vector<Tensor> first_state(const Tensor& value, const Shape& axes,
                                const ShampooOptions& options) {
  const DType dtype = value.dtype();
  const auto zeros_if = [&](bool used) { return used ? zeros(value.shape(), dtype) : Tensor(); };
  std::vector<Tensor> state = {zeros_if(options.momentum_decay > 0), zeros_if(options.graft_adam),
                               zeros_if(options.graft_adam)};
  for (const Index length : axes) {
    const bool whole = length <= options.max_matrix_size;
    state.push_back(zeros(whole ? Shape{length, length} : Shape{length}, dtype));
    state.push_back(whole ? cast(identity(length), dtype) : Tensor());
  }
  return state;
}

void update_root(const Tensor& gradient, Tensor& statistic, Tensor& root, double exponent,
                 Index step, const ShampooOptions& options) {
  const Index length = statistic.dim(0);
  if (step % options.statistics_interval == 0) {
    const double weight =
        options.statistics_weight * static_cast<double>(options.statistics_interval);
    statistic = options.statistics_decay * statistic +
                weight * matmul(gradient, gradient, {.transpose_b = true});
  }
  if (step % options.root_interval != 0) return;
  const Tensor divided = cast(statistic, DType::kF64) / static_cast<double>(length);
  const double ridge =
      options.epsilon + options.relative_epsilon * sum(divided * identity(length)).item();
  root = cast(detail::symmetric_power(divided, exponent, ridge), statistic.dtype());
}

// Zeros, which have seen no gradient, stay zero.
Tensor diagonal_root(const Tensor& statistic, double exponent) {
  Tensor root = cast(statistic, DType::kF64);
  for (double& x : root.mutable_values<double>()) x = x > 0 ? std::pow(x, exponent) : 0;
  return cast(root, statistic.dtype());
}

double length_of_adam_step(const Tensor& gradient, std::vector<Tensor>& state, Index step) {
  Tensor change = zeros(gradient.shape(), gradient.dtype());
  detail::adam_step(change, state[kAdamMean], state[kAdamSquare], gradient,
                    detail::adam_coefficients({}, 1, step));
  return std::sqrt(detail::squared_norm(change));
}

}  // namespace

Shampoo::Shampoo(const ShampooOptions& options, const StepOptions& step)
    : Optimizer(step), options_(options) {
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) detail::fail<InvalidArgument>("Shampoo: {}", rule);
  };
  require(options.epsilon > 0 && options.relative_epsilon >= 0 && options.power > 0,
          "epsilon and power must be positive, and relative_epsilon 0 or more");
  require(options.momentum_decay >= 0 && options.momentum_decay <= 1 &&
              options.statistics_decay >= 0 && options.statistics_decay <= 1,
          "decays must be in [0, 1]");
  require(options.momentum_weight > 0 && options.statistics_weight > 0, "weights must be positive");
  require(
      options.statistics_interval > 0 && options.root_interval > 0 && options.max_matrix_size >= 0,
      "intervals must be positive, and max_matrix_size 0 or more");
}

void Shampoo::update(const Update& update) const {
  const auto& [value, state, given, rate, step] = update;
  const Shape axes = value.rank() == 0 ? Shape{1} : value.shape();
  if (state.empty()) state = first_state(value, axes, options_);
  const bool sparse = given.rows && axes.front() > options_.max_matrix_size &&
                      options_.momentum_decay == 0 && !options_.graft_adam;
  const auto [values, rows] = sparse ? given : Gradient{given.dense()};
  if (values.size() == 0) return;

  Tensor direction = options_.momentum_weight * values;
  if (options_.momentum_decay > 0) {
    direction = state[kMomentum] = options_.momentum_decay * state[kMomentum] + direction;
  }
  const double exponent = -options_.power / static_cast<double>(axes.size());
  Tensor gradient = values;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    Tensor& statistic = state[kFirstAxis + 2 * axis];
    Tensor& root = state[kFirstAxis + 2 * axis + 1];
    const std::optional<Segments> touched = axis == 0 ? rows : std::nullopt;
    const Index length = touched ? touched->size() : axes[axis];
    const Shape matrix = {length, values.size() / length};
    gradient = reshape(axis == 0 ? gradient : transpose(gradient), matrix);
    direction = reshape(direction, matrix);
    if (statistic.rank() == 2) {
      update_root(gradient, statistic, root, exponent, step, options_);
      direction = matmul(direction, root, {.transpose_a = true});
      continue;
    }
    if (!touched) statistic = options_.statistics_decay * statistic;
    detail::add_to_rows(statistic, touched,
                        options_.statistics_weight * sum(gradient * gradient, 1));
    const double divisor = touched || axes.size() == 1 ? 1 : static_cast<double>(length);
    direction = transpose(direction) *
                diagonal_root(detail::rows_of(statistic, touched) / divisor, exponent);
  }

  double scale = rate;
  if (options_.graft_adam) {
    const double length = std::sqrt(detail::squared_norm(direction));
    scale *= length_of_adam_step(values, state, step) / (length > 0 ? length : 1);
  }
  detail::add_to_rows(value, rows, -scale * reshape(direction, values.shape()));
}

}  // namespace molweave
