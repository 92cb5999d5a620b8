// A network's parameters, how layers declare them, and how a forward pass reads them.
//
// Layers are const and hold only the ids of their parameters, so one layer object serves
// training, prediction and any number of threads.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "molweave/core/random.h"
#include "molweave/core/tape.h"
#include "molweave/core/tensor.h"
#include "molweave/layers/initializers.h"

namespace molweave {

/// A position in a Parameters.
using ParameterId = Index;

enum class ParameterRole : std::uint8_t {
  kWeight,     ///< Learned from its gradient.
  kStatistic,  ///< Set by its layer during training, and left alone by optimizers.
};

/// Named tensors, in the order in which they were added. A copy is a cheap snapshot.
class Parameters {
 public:
  /// Throws InvalidArgument if the name is taken.
  ParameterId add(std::string name, Tensor value, ParameterRole role = ParameterRole::kWeight);
  std::optional<ParameterId> find(std::string_view name) const;

  Index size() const { return std::ssize(values_); }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Tensor>& values() const { return values_; }
  const std::vector<ParameterRole>& roles() const { return roles_; }
  /// For optimizers. Throws RangeError for an id that is not one of these.
  Tensor& operator[](ParameterId id);

 private:
  std::vector<std::string> names_;
  std::vector<ParameterRole> roles_;
  std::vector<Tensor> values_;
};

/// A place in the tree of parameter names, given to a layer's constructor. It refers to its
/// Parameters, and is not kept.
class Scope {
 public:
  /// Declared parameters are added to `parameters`. First values depend on `key` and the name only.
  Scope(Parameters& parameters, RandomKey key);
  /// Declared parameters must be in `parameters` already, as after loading.
  static Scope existing(const Parameters& parameters);

  /// `scope / "head"` names its parameters "head.…".
  Scope operator/(std::string_view name) const;
  const std::string& path() const { return path_; }

  /// Throws InvalidArgument for a new name that is taken or an existing one that is missing, and
  /// ShapeError if the value has another shape.
  ParameterId parameter(std::string_view name, const Shape& shape, const Initializer& initializer,
                        ParameterRole role = ParameterRole::kWeight) const;

 private:
  Scope() = default;

  const Parameters* known_ = nullptr;
  Parameters* growing_ = nullptr;  // Null in an existing() scope.
  RandomKey key_;
  std::string path_;
};

/// What one forward pass runs with: the parameters' present values and, in training, a random key.
class Context {
 public:
  /// For prediction. May be shared between threads.
  explicit Context(const Parameters& parameters);
  /// For one training step: `tape` watches every parameter. Give each step another key.
  Context(const Parameters& parameters, Tape& tape, RandomKey key);

  /// Throws RangeError for an id that is not one of the parameters'.
  const Tensor& operator[](ParameterId id) const;
  /// All of them, in the form that Tape::gradients() takes.
  const std::vector<Tensor>& parameters() const { return values_; }

  bool training() const { return training_; }
  RandomKey key() const { return key_; }

  /// For layers, in training: the value that a statistic should have after this step.
  /// Throws InvalidArgument in prediction.
  void set_statistic(ParameterId id, const Tensor& value) const;
  /// Writes those values. Call it once in each step of a network that has batch normalization.
  void store_statistics(Parameters& parameters) const;

 private:
  std::vector<Tensor> values_;
  bool training_ = false;
  RandomKey key_;
  mutable std::vector<std::pair<ParameterId, Tensor>> statistics_;
};

}  // namespace molweave
