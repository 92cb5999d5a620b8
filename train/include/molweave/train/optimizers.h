// Optimizers: rules that move parameters against their gradients.
#pragma once

#include <optional>
#include <vector>

#include "molweave/layers/parameters.h"

namespace molweave {

struct StepOptions {
  /// If the norm of all gradients together is larger, they are scaled down to it. 0 never clips.
  double clip_norm = 0;
  /// Each step first shrinks every weight by the learning rate times this, whatever its gradient.
  /// Loshchilov and Hutter, 2019.
  double weight_decay = 0;
};

/// One optimizer serves one Parameters. Constructors throw InvalidArgument for a setting outside
/// its range.
class Optimizer {
 public:
  virtual ~Optimizer() = default;

  /// Snapshots of `parameters` keep their values. Throws InvalidArgument, and changes nothing,
  /// unless each parameter has a gradient of its shape and type.
  void step(Parameters& parameters, const std::vector<Tensor>& gradients, double learning_rate);
  /// The same for what Tape::sparse_gradients() gives. Rows that repeat are summed first.
  void sparse_step(Parameters& parameters, const std::vector<Gradient>& gradients,
                   double learning_rate);

  /// What is remembered of a parameter; empty before the first step.
  std::vector<Tensor> state(ParameterId id) const;
  /// Carries on from every parameter's state() after `steps` steps of an optimizer like this one.
  /// Throws ShapeError, and changes nothing, if they do not fit `parameters`.
  void restore(const Parameters& parameters, std::vector<std::vector<Tensor>> states, Index steps);

 protected:
  explicit Optimizer(const StepOptions& options);
  Optimizer(const Optimizer&) = default;
  Optimizer& operator=(const Optimizer&) = default;

  struct Update {
    Tensor& value;
    std::vector<Tensor>& state;
    const Gradient& gradient;  ///< Its rows, if it has any, do not repeat.
    double rate;
    Index step;  ///< From 1.
  };
  /// Called for several parameters at once.
  virtual void update(const Update& update) const = 0;

 private:
  StepOptions step_options_;
  Index steps_ = 0;
  std::vector<std::vector<Tensor>> states_;
};

struct AdamOptions {
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  /// Epsilon is added to the root of the second moment after its bias is corrected, as in the paper
  /// and PyTorch. If false, before, as in TensorFlow.
  bool epsilon_after_correction = true;
};

/// Kingma and Ba, 2015. Its state is both moments. They keep moving a row after its gradient has
/// stopped, so a sparse step costs as much as a dense one.
class Adam : public Optimizer {
 public:
  explicit Adam(const AdamOptions& options = {}, const StepOptions& step = {});

 private:
  void update(const Update& update) const override;
  AdamOptions options_;
};

struct AdagradOptions {
  double initial_accumulator = 0.1;
};

/// Divides each gradient by the root of the sum of its squares so far, which is its state. A sparse
/// step costs only the rows that it names. Duchi et al., 2011.
class Adagrad : public Optimizer {
 public:
  explicit Adagrad(const AdagradOptions& options = {}, const StepOptions& step = {});

 private:
  void update(const Update& update) const override;
  AdagradOptions options_;
};

struct ShampooOptions {
  /// The ridge on each statistic: this, plus `relative_epsilon` times its trace.
  double epsilon = 1e-4;
  double relative_epsilon = 0;
  double power = 0.5;  ///< Of all axes together: each statistic is raised to -power / rank.
  /// A longer axis keeps only the diagonal of its statistic.
  Index max_matrix_size = 768;
  /// direction = momentum_decay * direction + momentum_weight * gradient.
  double momentum_decay = 0;
  double momentum_weight = 1;
  /// The same for the statistics.
  double statistics_decay = 1;
  double statistics_weight = 1;
  /// Steps between updates of the statistics, and of their roots. Roots start as the identity.
  Index statistics_interval = 1;
  Index root_interval = 1;
  /// Keep the direction of each parameter's step, but give it the length of Adam's. Agarwal et
  /// al., 2020.
  bool graft_adam = false;
};

/// Multiplies the gradient, along each axis, by an inverse root of the statistic G G' of that axis
/// (Gupta et al., 2018), which is first divided by the axis's length.
///
/// A sparse step costs only the rows that it names if the first axis is longer than
/// `max_matrix_size` and there is neither momentum nor grafting. Diagonal statistics of such steps,
/// and of vectors, are not divided, and no diagonal statistic has a ridge.
class Shampoo : public Optimizer {
 public:
  explicit Shampoo(const ShampooOptions& options = {}, const StepOptions& step = {});

 private:
  void update(const Update& update) const override;
  ShampooOptions options_;
};

}  // namespace molweave
