#include "molweave/models/detail/ensemble.h"

#include "model_kind.h"
#include "molweave/core/matmul.h"
#include "molweave/core/reduce.h"
#include "molweave/core/shaping.h"

namespace molweave::detail {
namespace {

// In the order of `first`, so that one network reads them all.
Parameters prepacked(const Parameters& member, const Parameters& first) {
  Parameters result = first;
  for (ParameterId id = 0; id < member.size(); ++id) {
    const Tensor& value = member.values()[id];
    if (const std::optional<ParameterId> place = first.find(member.names()[id])) {
      result[*place] = value.rank() == 2 ? prepack(value) : value;
    }
  }
  return result;
}

}  // namespace

Ensemble::Ensemble(const Architecture& architecture, std::span<const Parameters> members,
                   Index cache_bytes)
    : targets_(architecture.targets),
      blocks_(target_blocks(targets_)),
      network_(Scope::existing(members.front()), architecture) {
  for (const Parameters& member : members)
    members_.emplace_back(prepacked(member, members.front()));
  const NetworkOptions& options = architecture.options;
  if (cache_bytes == 0 || !kind_of(options.model).caches_messages) return;
  for (Index component = 0; component < options.components; ++component) {
    owned_caches_.push_back(std::make_unique<MessageCache>(std::ssize(members), options.width,
                                                           cache_bytes / options.components));
    caches_.push_back(owned_caches_.back().get());
  }
}

Tensor Ensemble::with_probabilities(const Tensor& outputs) const {
  std::vector<Tensor> parts;
  for (const TargetBlock& block : blocks_) {
    const Tensor part = slice(outputs, 1, block.first_output, block.end_output);
    switch (block.type) {
      case TaskType::kRegression: parts.push_back(part); break;
      case TaskType::kClassification: parts.push_back(sigmoid(part)); break;
      case TaskType::kMulticlass: parts.push_back(exp(log_softmax(part))); break;
    }
  }
  return concat(parts, 1);
}

Tensor Ensemble::predict(const Inputs& inputs, Sharing sharing) const {
  const Network::Plan plan = network_.plan(inputs, sharing, caches_);
  Tensor total;
  for (Index number = 0; number < std::ssize(members_); ++number) {
    const Tensor outputs = with_probabilities(network_(members_[number], plan, number));
    total = number == 0 ? outputs : total + outputs;
  }
  const auto count = static_cast<double>(members_.size());
  const GraphBatch& graph = inputs.graphs.front();
  auto value = total.mutable_values<float>().begin();
  for (Index molecule = 0; molecule < graph.molecule_count(); ++molecule) {
    for (const Target& target : targets_) {
      const double base = baseline(target, graph, molecule);
      for (Index output = 0; output < target.output_count(); ++output, ++value) {
        *value = static_cast<float>(base + *value / count * target.scale);
      }
    }
  }
  return total;
}

Tensor Ensemble::vectors(const Inputs& inputs) const {
  const Network::Plan plan = network_.plan(inputs, Sharing::kEqual, caches_);
  std::vector<Tensor> parts(members_.size());
  for (Index number = 0; number < std::ssize(members_); ++number) {
    parts[number] = network_.vectors(members_[number], plan, number);
  }
  return concat(parts, 1);
}

}  // namespace molweave::detail
