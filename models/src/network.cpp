#include "molweave/models/detail/network.h"

#include <algorithm>

#include "model_kind.h"
#include "molweave/core/detail/fail.h"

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

std::shared_ptr<const Encoder> checked_encoder(const Scope& scope,
                                               const Architecture& architecture) {
  check_options(architecture.options);
  return kind_of(architecture.options.model).make_encoder(scope, architecture);
}

MlpOptions head_options(const Architecture& architecture, Index inputs) {
  const NetworkOptions& options = architecture.options;
  return {.inputs = inputs,
          .hidden = std::vector<Index>(options.head_layers, options.head_width),
          .outputs = output_count(architecture.targets),
          .dropout = options.dropout};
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

Network::Network(const Scope& scope, const Architecture& architecture)
    : encoder_(checked_encoder(scope / "encoder", architecture)),
      readout_(scope / "readout", encoder_->state_width(), architecture.options.readout),
      head_(scope / "head", head_options(architecture, vector_width())) {}

Tensor Network::vectors(const Context& context, const Encoding& encoding, Index member) const {
  return encoder_->finish(context,
                          readout_(context, encoding.states(context, member), encoding.atoms));
}

Tensor Network::operator()(const Context& context, const Encoding& encoding, Index member) const {
  return head_(context, vectors(context, encoding, member));
}

}  // namespace molweave::detail
