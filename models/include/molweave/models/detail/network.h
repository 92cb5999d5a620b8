// The property network: from a batch of molecules to one row of outputs for each.
#pragma once

#include <span>

#include "molweave/layers/detail/message_plan.h"
#include "molweave/layers/dmpnn.h"
#include "molweave/models/network_options.h"
#include "molweave/models/target.h"

namespace molweave::detail {

/// All that fixes a network's parameters' names and shapes, and the meaning of its outputs.
struct Architecture {
  Index atom_features = 0;
  Index bond_features = 0;
  NetworkOptions options;
  std::vector<Target> targets;
};

/// Throws InvalidArgument for a setting outside its range.
void check_options(const NetworkOptions& options);

/// Neighbouring targets that can be treated as one block of the outputs: a run of regression
/// targets, a run of binary ones, or one multiclass target.
struct TargetBlock {
  TaskType type;
  Index first_target;
  Index end_target;
  Index first_output;
  Index end_output;
};

std::vector<TargetBlock> target_blocks(std::span<const Target> targets);

Index output_count(std::span<const Target> targets);

class Network {
 public:
  Network(const Scope& scope, const Architecture& architecture);

  /// -> [molecules, outputs]: scaled values and logits, target by target.
  Tensor operator()(const Context& context, const MessagePlan& plan, Index member = 0) const;

 private:
  Dmpnn encoder_;
  Readout readout_;
  Mlp head_;
};

}  // namespace molweave::detail
