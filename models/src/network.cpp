#include "molweave/models/detail/network.h"

#include <cmath>

#include "molweave/core/detail/fail.h"

namespace molweave::detail {
namespace {

void check_range(std::string_view name, Index value, Index lowest, Index highest) {
  if (value < lowest || value > highest) {
    fail<InvalidArgument>("the network's {} is {}; expected {} to {}", name, value, lowest,
                          highest);
  }
}

DmpnnOptions encoder_options(const Architecture& architecture) {
  const NetworkOptions& options = architecture.options;
  check_options(options);
  return {.atom_features = architecture.atom_features,
          .bond_features = architecture.bond_features,
          .width = options.width,
          .depth = options.depth,
          .dropout = options.dropout};
}

MlpOptions head_options(const Architecture& architecture) {
  const NetworkOptions& options = architecture.options;
  return {.inputs = options.width,
          .hidden = std::vector<Index>(options.head_layers, options.head_width),
          .outputs = output_count(architecture.targets),
          .dropout = options.dropout};
}

}  // namespace

void check_options(const NetworkOptions& options) {
  constexpr Index kMostLayers = 64;
  constexpr Index kWidest = 16384;
  check_range("depth", options.depth, 1, kMostLayers);
  check_range("width", options.width, 1, kWidest);
  check_range("number of head layers", options.head_layers, 0, kMostLayers);
  check_range("head width", options.head_width, 1, kWidest);
  if (!(options.dropout >= 0 && options.dropout < 1)) {
    fail<InvalidArgument>("dropout is {}; expected at least 0 and below 1", options.dropout);
  }
  if (const double divisor = options.readout.divisor; !std::isfinite(divisor) || divisor <= 0) {
    fail<InvalidArgument>("the readout's divisor is {}; expected a positive number", divisor);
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

Network::Network(const Scope& scope, const Architecture& architecture)
    : encoder_(scope / "encoder", encoder_options(architecture)),
      readout_(architecture.options.readout),
      head_(scope / "head", head_options(architecture)) {}

Tensor Network::operator()(const Context& context, const MessagePlan& plan, Index member) const {
  return head_(context, readout_(encoder_(context, plan, member), plan.molecules));
}

}  // namespace molweave::detail
