#include "molweave/models/detail/ensemble.h"

#include "molweave/core/matmul.h"
#include "molweave/core/reduce.h"
#include "molweave/core/shaping.h"

namespace molweave::detail {
namespace {

Parameters prepacked(Parameters parameters) {
  for (ParameterId id = 0; id < parameters.size(); ++id) {
    if (parameters[id].rank() == 2) parameters[id] = prepack(parameters[id]);
  }
  return parameters;
}

Tensor by_output(std::span<const Target> targets, double Target::*field) {
  std::vector<float> values;
  for (const Target& target : targets) {
    values.insert(values.end(), target.output_count(), static_cast<float>(target.*field));
  }
  return tensor<float>(values);
}

}  // namespace

Ensemble::Ensemble(const Architecture& architecture, std::span<const Parameters> members,
                   Index cache_bytes)
    : depth_(architecture.options.depth),
      blocks_(target_blocks(architecture.targets)),
      means_(by_output(architecture.targets, &Target::mean)),
      scales_(by_output(architecture.targets, &Target::scale)) {
  for (const Parameters& parameters : members) {
    members_.push_back(
        {Network(Scope::existing(parameters), architecture), Context(prepacked(parameters))});
  }
  if (cache_bytes > 0) {
    cache_ = std::make_unique<MessageCache>(std::ssize(members), architecture.options.width,
                                            cache_bytes);
  }
}

Tensor Ensemble::in_natural_units(const Tensor& outputs) const {
  std::vector<Tensor> parts;
  for (const TargetBlock& block : blocks_) {
    const Tensor part = slice(outputs, 1, block.first_output, block.end_output);
    switch (block.type) {
      case TaskType::kRegression: parts.push_back(part); break;
      case TaskType::kClassification: parts.push_back(sigmoid(part)); break;
      case TaskType::kMulticlass: parts.push_back(exp(log_softmax(part))); break;
    }
  }
  return concat(parts, 1) * scales_ + means_;
}

Tensor Ensemble::predict(const GraphBatch& graph, Sharing sharing) const {
  const MessagePlan plan = plan_messages(graph, depth_, sharing, cache_.get());
  Tensor total;
  for (Index number = 0; number < std::ssize(members_); ++number) {
    const auto& [network, context] = members_[number];
    const Tensor outputs = in_natural_units(network(context, plan, number));
    total = number == 0 ? outputs : total + outputs;
  }
  return total / static_cast<double>(members_.size());
}

}  // namespace molweave::detail
