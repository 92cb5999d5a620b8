// The property network: from a batch of molecules to one row of outputs for each.
#pragma once

#include <memory>
#include <span>

#include "molweave/models/detail/encoder.h"
#include "molweave/models/network_options.h"
#include "molweave/models/target.h"

namespace molweave::detail {

/// All that fixes a network's parameters' names and shapes, and the meaning of its outputs.
struct Architecture {
  Index atom_features = 0;
  Index bond_features = 0;
  NetworkOptions options;
  std::vector<Target> targets;
  Index pair_features = 0;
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

/// What a network's scaled output is added to, for one molecule of `graph`.
double baseline(const Target& target, const GraphBatch& graph, Index molecule);

class Network {
 public:
  Network(const Scope& scope, const Architecture& architecture);

  Encoding plan(const GraphBatch& graph, const PlanOptions& options = {}) const {
    return encoder_->plan(graph, options);
  }
  /// -> [molecules, outputs]: scaled values and logits, target by target.
  Tensor operator()(const Context& context, const Encoding& encoding, Index member = 0) const;
  /// -> [molecules, vector_width()]: what the head reads.
  Tensor vectors(const Context& context, const Encoding& encoding, Index member = 0) const;
  Index vector_width() const { return encoder_->vector_width(); }

 private:
  std::shared_ptr<const Encoder> encoder_;
  Readout readout_;
  Mlp head_;
};

}  // namespace molweave::detail
