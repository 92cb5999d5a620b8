#include "molweave/core/tape.h"

#include <deque>
#include <optional>

#include "checks.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"
#include "tensor_access.h"

namespace molweave {
namespace detail {

struct TapeNode {
  Shape shape;
  DType dtype;
  std::vector<Index> inputs;
  BackwardRule rule;  // Empty for a watched tensor.
  Tensor result;      // Kept only if the rule reads it.
};

namespace {

constexpr Index kConstant = -1;  // The node of a tensor that is not on the tape.

// The sum of row-sparse gradients is all of their rows.
Gradient joined(const std::vector<Gradient>& parts) {
  if (parts.size() == 1) return parts.front();
  std::vector<Id> ids;
  std::vector<Tensor> values;
  for (const Gradient& part : parts) {
    ids.insert(ids.end(), part.rows->ids().begin(), part.rows->ids().end());
    values.push_back(part.values);
  }
  return {concat(values, 0), Segments::unsorted(std::move(ids), parts.front().rows->count())};
}

// Sets a flag until the end of the scope.
class ScopedFlag {
 public:
  ScopedFlag(bool& flag, bool value) : flag_(flag), before_(std::exchange(flag, value)) {}
  ScopedFlag(const ScopedFlag&) = delete;
  ScopedFlag& operator=(const ScopedFlag&) = delete;
  ~ScopedFlag() { flag_ = before_; }

 private:
  bool& flag_;
  bool before_;
};

}  // namespace

// The gradients gathered so far in one backward pass, by node.
class GradientSums {
 public:
  GradientSums(const std::deque<TapeNode>& nodes, std::span<const Index> sources)
      : nodes_(nodes), entries_(nodes.size()) {
    for (const Index source : sources) entries_[source].source = true;
    for (std::size_t node = 0; node < entries_.size(); ++node) {
      entries_[node].wanted =
          entries_[node].source ||
          std::ranges::any_of(nodes[node].inputs, [&](Index input) { return wants(input); });
    }
  }

  bool wants(Index node) const { return node != kConstant && entries_[node].wanted; }

  void add(Index node, const Gradient& grad) {
    if (!wants(node)) return;
    const Shape shape = grad.rows && grad.values.rank() > 0
                            ? with_rows(grad.values, grad.rows->count())
                            : grad.values.shape();
    if (shape != nodes_[node].shape) {
      fail<ShapeError>("InputGrads: a gradient has shape {}; expected {}", to_string(shape),
                       to_string(nodes_[node].shape));
    }
    Entry& entry = entries_[node];
    if (grad.rows) {
      entry.sparse.push_back(grad);
    } else {
      entry.dense = entry.dense ? *entry.dense + grad.values : grad.values;
    }
  }

  // A node's finished gradient, if it has one. It is let go here unless the caller asked for it.
  std::optional<Gradient> take(Index node) {
    const Entry entry = entries_[node].source ? entries_[node] : std::exchange(entries_[node], {});
    if (entry.sparse.empty())
      return entry.dense ? std::optional(Gradient{*entry.dense}) : std::nullopt;
    const Gradient rows = joined(entry.sparse);
    return entry.dense ? Gradient{*entry.dense + rows.dense()} : rows;
  }

 private:
  struct Entry {
    bool source = false;  // The caller asked for this gradient.
    bool wanted = false;  // It leads to one that the caller asked for.
    std::optional<Tensor> dense;
    std::vector<Gradient> sparse;
  };

  const std::deque<TapeNode>& nodes_;
  std::vector<Entry> entries_;
};

class TapeState : public std::enable_shared_from_this<TapeState> {
 public:
  bool recording() const { return recording_; }

  Index node_of(const Tensor& x) const {
    const std::shared_ptr<TapeState> tape = TensorAccess::tape(x);
    if (tape && tape.get() != this) {
      fail<InvalidArgument>("Tape: a tensor is on another tape (use stop_gradient)");
    }
    return tape ? TensorAccess::node(x) : kConstant;
  }

  Tensor append(Tensor result, std::span<const Tensor> inputs, BackwardRule rule, bool keep) {
    TapeNode node{.shape = result.shape(), .dtype = result.dtype(), .rule = std::move(rule)};
    for (const Tensor& input : inputs) node.inputs.push_back(node_of(input));
    TensorAccess::set_node(result, weak_from_this(), std::ssize(nodes_));
    if (keep) node.result = result;
    nodes_.push_back(std::move(node));
    return result;
  }

  std::vector<Gradient> gradients(const Tensor& output, const std::vector<Tensor>& inputs,
                                  const GradientOptions& options) {
    std::vector<Index> sources;
    for (const Tensor& input : inputs) {
      sources.push_back(node_of(input));
      if (sources.back() == kConstant) {
        fail<InvalidArgument>(
            "Tape::gradients: input {} is not on the tape (use what watch returns)",
            sources.size() - 1);
      }
    }
    const ScopedFlag recording(recording_, options.differentiable);
    GradientSums sums(nodes_, sources);
    const Index last = node_of(output);
    sums.add(last, {full(output.shape(), 1, output.dtype())});
    for (Index number = last; number >= 0; --number) {
      const TapeNode& node = nodes_[number];
      const std::optional<Gradient> grad = node.rule ? sums.take(number) : std::nullopt;
      InputGrads input_grads(node.inputs, sums);
      if (grad) node.rule(grad->dense(), node.result, input_grads);
    }
    std::vector<Gradient> result;
    for (const Index source : sources) {
      const std::optional<Gradient> grad = sums.take(source);
      result.push_back(grad ? *grad : Gradient{zeros(nodes_[source].shape, nodes_[source].dtype)});
    }
    return result;
  }

 private:
  std::deque<TapeNode> nodes_;  // A deque, because rules append while a node is being read.
  bool recording_ = true;
};

namespace {

std::shared_ptr<TapeState> recording_tape(std::span<const Tensor> inputs) {
  for (const Tensor& input : inputs) {
    if (auto tape = TensorAccess::tape(input); tape && tape->recording()) return tape;
  }
  return nullptr;
}

}  // namespace

bool any_recorded(std::span<const Tensor> inputs) { return recording_tape(inputs) != nullptr; }

Tensor append_to_tape(Tensor result, std::span<const Tensor> inputs, BackwardRule rule,
                      bool rule_reads_result) {
  return recording_tape(inputs)->append(std::move(result), inputs, std::move(rule),
                                        rule_reads_result);
}

}  // namespace detail

Tape::Tape() : state_(std::make_shared<detail::TapeState>()) {}

Tensor Tape::watch(const Tensor& value) {
  detail::check_float("Tape::watch", value);
  return state_->append(value, {}, nullptr, false);
}

std::vector<Tensor> Tape::gradients(const Tensor& output, const std::vector<Tensor>& inputs,
                                    const GradientOptions& options) {
  std::vector<Tensor> dense(inputs.size());
  std::ranges::transform(sparse_gradients(output, inputs, options), dense.begin(),
                         &Gradient::dense);
  return dense;
}

std::vector<Gradient> Tape::sparse_gradients(const Tensor& output,
                                             const std::vector<Tensor>& inputs,
                                             const GradientOptions& options) {
  return state_->gradients(output, inputs, options);
}

Tensor Gradient::dense() const { return rows ? segment_sum(values, *rows) : values; }

Tensor stop_gradient(const Tensor& x) {
  Tensor constant = x;
  detail::TensorAccess::set_node(constant, {}, 0);
  return constant;
}

bool InputGrads::wants(Index input) const {
  if (input < 0 || input >= std::ssize(nodes_)) {
    detail::fail<RangeError>("InputGrads: no input {}; the op recorded {}", input, nodes_.size());
  }
  return sums_->wants(nodes_[input]);
}

void InputGrads::add(Index input, const Tensor& grad) {
  if (wants(input)) sums_->add(nodes_[input], {grad});
}

void InputGrads::add_rows(Index input, const Segments& rows, const Tensor& grad) {
  if (wants(input)) sums_->add(nodes_[input], {grad, rows});
}

}  // namespace molweave
