#include "molweave/models/detail/network.h"

#include <algorithm>

#include "model_kind.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/shaping.h"

namespace molweave::detail {
namespace {

template <class Number>
void check_range(std::string_view name, Number value, Number lowest, Number highest) {
  if (!(value >= lowest && value <= highest)) {
    fail<InvalidArgument>("the network's {} is {}; expected {} to {}", name, value, lowest,
                          highest);
  }
}

template <class Number>
void check_special(const NetworkOptions& options, Number NetworkOptions::*setting,
                   std::string_view name, Number lowest, Number highest) {
  if (kind_of(options.model).recipe.network.*setting != 0) {
    check_range(name, options.*setting, lowest, highest);
  } else if (options.*setting != 0) {
    fail<InvalidArgument>("the model {} has no {}", options.model, name);
  }
}

std::vector<std::shared_ptr<const Encoder>> checked_encoders(const Scope& scope,
                                                             Architecture architecture) {
  NetworkOptions& options = architecture.options;
  check_options(options);
  std::vector<std::shared_ptr<const Encoder>> encoders;
  for (Index component = 0; component < options.components; ++component) {
    if (!options.component_slopes.empty())
      options.activation.negative_slope = options.component_slopes[component];
    encoders.push_back(
        component > 0 && options.shared_encoder
            ? encoders.front()
            : kind_of(options.model).make_encoder(scope / encoder_name(component), architecture));
  }
  return encoders;
}

// The logits whose softmax, or sigmoid, is in proportion to the evidence.
Tensor dirichlet_logits(const Tensor& outputs, std::span<const TargetBlock> blocks) {
  std::vector<Tensor> parts;
  Index first = 0;
  for (const TargetBlock& block : blocks) {
    const Index count = block.end_output - block.first_output;
    const bool binary = block.type == TaskType::kClassification;
    Tensor part = slice(outputs, 1, first, first + (binary ? 2 * count : count));
    first += part.dim(1);
    if (block.type != TaskType::kRegression) part = log(softplus(part) + 1.0);
    if (binary) {
      const Tensor pairs = reshape(part, {part.dim(0), count, 2});
      part = reshape(slice(pairs, 2, 1, 2) - slice(pairs, 2, 0, 1), {part.dim(0), count});
    }
    parts.push_back(part);
  }
  return concat(parts, 1);
}

void check_components(const NetworkOptions& options) {
  check_range<Index>("number of molecules in a row", options.components, 1, 16);
  if (options.components > 1 &&
      kind_of(options.model).representation == Representation::kGeometry) {
    fail<InvalidArgument>("the model {} takes one molecule in a row", options.model);
  }
  if (!options.component_slopes.empty() &&
      std::ssize(options.component_slopes) != options.components) {
    fail<InvalidArgument>("{} slopes for {} components", options.component_slopes.size(),
                          options.components);
  }
}

}  // namespace

void check_options(const NetworkOptions& options) {
  constexpr Index kMostLayers = 64;
  constexpr Index kWidest = 16384;
  check_range<Index>("depth", options.depth, 1, kMostLayers);
  check_range<Index>("width", options.width, 1, kWidest);
  check_range<Index>("number of head layers", options.head_layers, 0, kMostLayers);
  check_range<Index>("head width", options.head_width, 1, kWidest);
  if (!(options.dropout >= 0 && options.dropout < 1)) {
    fail<InvalidArgument>("dropout is {}; expected at least 0 and below 1", options.dropout);
  }
  check_range("readout divisor", options.readout.divisor, 1e-30, 1e30);
  check_special<Index>(options, &NetworkOptions::attention_heads, "number of attention heads", 1,
                       options.width);
  check_special<Index>(options, &NetworkOptions::max_pair_distance, "limit on pair distance", 0,
                       1000);
  check_special(options, &NetworkOptions::cutoff, "cutoff", 0.1, 1000.0);
  check_special<Index>(options, &NetworkOptions::gaussians, "number of Gaussians", 2, 1024);
  check_components(options);
  if (options.model != "dmpnn" && (options.message_bias || options.undirected ||
                                   options.atom_messages || options.activation != Nonlinearity())) {
    fail<InvalidArgument>("only the model dmpnn has a choice of messages and of their activation");
  }
  if (options.attention_heads > 0 && options.width % options.attention_heads != 0) {
    fail<InvalidArgument>("{} attention heads do not divide the width, {}", options.attention_heads,
                          options.width);
  }
}

std::vector<TargetBlock> target_blocks(std::span<const Target> targets) {
  std::vector<TargetBlock> blocks;
  Index outputs = 0;
  for (Index number = 0; number < std::ssize(targets); ++number) {
    const TaskType type = targets[number].type;
    if (blocks.empty() || blocks.back().type != type || type == TaskType::kMulticlass) {
      blocks.push_back({.type = type, .first_target = number, .first_output = outputs});
    }
    outputs += targets[number].output_count();
    blocks.back().end_target = number + 1;
    blocks.back().end_output = outputs;
  }
  return blocks;
}

Index output_count(std::span<const Target> targets) {
  Index count = 0;
  for (const Target& target : targets) count += target.output_count();
  return count;
}

double baseline(const Target& target, const GraphBatch& graph, Index molecule) {
  if (target.element_offsets.empty()) return target.mean;
  const std::span<const Id> starts = graph.atom_split().offsets();
  const auto elements =
      graph.elements().ids().subspan(starts[molecule], starts[molecule + 1] - starts[molecule]);
  double total = target.mean;
  for (const auto& [element, offset] : target.element_offsets) {
    total += offset * static_cast<double>(std::ranges::count(elements, element));
  }
  return total;
}

std::string encoder_name(Index component) {
  return component == 0 ? "encoder" : fmt::format("encoder_{}", component);
}

Network::Network(const Scope& scope, const Architecture& architecture)
    : encoders_(checked_encoders(scope, architecture)),
      readout_(scope / "readout", encoders_.front()->state_width(), architecture.options.readout),
      head_activation_(architecture.options.head_activation),
      dropout_(scope / "head" / "dropout", architecture.options.dropout) {
  const NetworkOptions& options = architecture.options;
  const Index learned = options.components * encoders_.front()->vector_width();
  if (options.batch_norm)
    norm_.emplace(scope / "norm", BatchNormOptions{.width = learned, .epsilon = 1e-5});
  vector_width_ = learned + std::ssize(architecture.descriptors);

  Index outputs = output_count(architecture.targets);
  if (options.dirichlet) {
    dirichlet_blocks_ = target_blocks(architecture.targets);
    outputs += std::ranges::count(architecture.targets, TaskType::kClassification, &Target::type);
  }
  for (Index layer = 0; layer <= options.head_layers; ++layer) {
    const bool last = layer == options.head_layers;
    head_.emplace_back(
        scope / "head" / std::to_string(layer),
        LinearOptions{.inputs = layer == 0 ? vector_width_ : options.head_width,
                      .outputs = last ? outputs : options.head_width,
                      .activation = last ? Activation::kNone : head_activation_.fused()});
  }
}

Network::Plan Network::plan(const Inputs& inputs, Sharing sharing,
                            std::span<MessageCache* const> caches) const {
  Plan plan{.descriptors = inputs.descriptors};
  for (std::size_t i = 0; i < encoders_.size(); ++i) {
    plan.encodings.push_back(
        encoders_[i]->plan(inputs.graphs.at(i), {sharing, caches.empty() ? nullptr : caches[i]}));
  }
  return plan;
}

Tensor Network::vectors(const Context& context, const Plan& plan, Index member) const {
  std::vector<Tensor> parts;
  for (const auto& [atoms, states] : plan.encodings) {
    parts.push_back(encoders_[parts.size()]->finish(
        context, readout_(context, states(context, member), atoms)));
  }
  const Tensor learned = norm_ ? (*norm_)(context, concat(parts, 1)) : concat(parts, 1);
  return plan.descriptors ? concat({learned, cast(*plan.descriptors, learned.dtype())}, 1)
                          : learned;
}

Tensor Network::operator()(const Context& context, const Plan& plan, Index member) const {
  Tensor x = head_.front()(context, vectors(context, plan, member));
  for (Index layer = 1; layer < std::ssize(head_); ++layer)
    x = head_[layer](context, dropout_(context, head_activation_.finish(x), layer));
  return dirichlet_blocks_.empty() ? x : dirichlet_logits(x, dirichlet_blocks_);
}

}  // namespace molweave::detail
