// Reverse-mode differentiation on an eager, explicit tape.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "molweave/core/segments.h"
#include "molweave/core/tensor.h"

namespace molweave {

struct GradientOptions {
  /// Record the gradients' own computation, so that they can be differentiated in turn.
  bool differentiable = false;
};

/// A gradient that may name only the rows that it touches, as an embedding table's does.
struct Gradient {
  /// The whole gradient, or if there are `rows`, one row for each of their ids. Ids may repeat.
  Tensor values;
  std::optional<Segments> rows;

  Tensor dense() const;
};

/// Records every op that reads a watched tensor, or a result of one. There is no global mode: ops
/// on other tensors record nothing, and tensors that outlive their tape become constants.
/// One thread at a time may use a tape and its tensors.
class Tape {
 public:
  Tape();

  /// The same values, as a variable of this tape. Throws InvalidArgument unless they are floats.
  Tensor watch(const Tensor& value);

  /// The gradient of the sum of `output`'s elements with respect to each of `inputs`, which are
  /// watched tensors or results of them. An input that `output` does not depend on gets zeros.
  /// May be called many times.
  std::vector<Tensor> gradients(const Tensor& output, const std::vector<Tensor>& inputs,
                                const GradientOptions& options = {});

  /// The same, but row-sparse for an input that `output` uses only through gathers of its rows.
  std::vector<Gradient> sparse_gradients(const Tensor& output, const std::vector<Tensor>& inputs,
                                         const GradientOptions& options = {});

 private:
  std::shared_ptr<detail::TapeState> state_;
};

/// The same values, as a constant.
Tensor stop_gradient(const Tensor& x);

namespace detail {
class GradientSums;
}

/// Where a backward rule puts the gradients of its op's inputs, numbered as given to record().
class InputGrads {
 public:
  /// Whether anything needs this input's gradient. Rules skip costly work if not.
  bool wants(Index input) const;
  /// Adds `grad`, which has the input's shape and type, to the input's gradient.
  void add(Index input, const Tensor& grad);
  /// Adds row i of `grad` to row rows.ids()[i] of the input's gradient, which stays sparse if it
  /// can.
  void add_rows(Index input, const Segments& rows, const Tensor& grad);

 private:
  friend detail::TapeState;
  InputGrads(std::span<const Index> nodes, detail::GradientSums& sums)
      : nodes_(nodes), sums_(&sums) {}

  std::span<const Index> nodes_;
  detail::GradientSums* sums_;
};

namespace detail {

using BackwardRule = std::function<void(const Tensor& grad, const Tensor& result, InputGrads&)>;

bool any_recorded(std::span<const Tensor> inputs);
Tensor append_to_tape(Tensor result, std::span<const Tensor> inputs, BackwardRule rule,
                      bool rule_reads_result);

}  // namespace detail

/// Makes `result` a differentiable function of `inputs`, if any of them is on a tape. `rule` takes
/// (grad, InputGrads&), or (grad, result, InputGrads&) if it needs the op's own result. A rule
/// that calls only public ops can itself be differentiated.
template <class Rule>
Tensor record(Tensor result, std::span<const Tensor> inputs, Rule rule) {
  if (!detail::any_recorded(inputs)) return result;
  if constexpr (std::is_invocable_v<Rule, const Tensor&, const Tensor&, InputGrads&>) {
    return detail::append_to_tape(std::move(result), inputs, std::move(rule), true);
  } else {
    return detail::append_to_tape(
        std::move(result), inputs,
        [rule = std::move(rule)](const Tensor& grad, const Tensor&, InputGrads& grads) {
          rule(grad, grads);
        },
        false);
  }
}

template <class Rule>
Tensor record(Tensor result, std::initializer_list<Tensor> inputs, Rule rule) {
  return record(std::move(result), std::span<const Tensor>(inputs), std::move(rule));
}

}  // namespace molweave
