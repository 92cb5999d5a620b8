// The property network: from a batch of molecules to one row of outputs for each.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "molweave/models/detail/encoder.h"
#include "molweave/models/network_options.h"
#include "molweave/models/target.h"

namespace molweave::detail {

/// A numeric column that the head reads beside the molecules, as (value - mean) / scale.
struct Descriptor {
  std::string name;
  double mean = 0;
  double scale = 1;
};

/// All that fixes a network's parameters' names and shapes, and the meaning of its outputs.
struct Architecture {
  Index atom_features = 0;
  Index bond_features = 0;
  NetworkOptions options;
  std::vector<Target> targets;
  Index pair_features = 0;
  std::vector<Descriptor> descriptors;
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

/// The scope of a component's encoder.
std::string encoder_name(Index component);

/// Some rows of a table.
struct Inputs {
  Inputs() = default;
  Inputs(GraphBatch graph) { graphs.push_back(std::move(graph)); }

  std::vector<GraphBatch> graphs;     // One for each component, with a molecule for each row.
  std::optional<Tensor> descriptors;  // [rows, descriptors], scaled.
};

class Network {
 public:
  Network(const Scope& scope, const Architecture& architecture);

  struct Plan {
    std::vector<Encoding> encodings;
    std::optional<Tensor> descriptors;
  };
  /// `caches` is empty, or has one for each component.
  Plan plan(const Inputs& inputs, Sharing sharing = Sharing::kEqual,
            std::span<MessageCache* const> caches = {}) const;

  /// -> [rows, outputs]: scaled values and logits, target by target.
  Tensor operator()(const Context& context, const Plan& plan, Index member = 0) const;
  /// -> [rows, vector_width()]: what the head reads.
  Tensor vectors(const Context& context, const Plan& plan, Index member = 0) const;
  Index vector_width() const { return vector_width_; }

 private:
  std::vector<std::shared_ptr<const Encoder>> encoders_;
  Readout readout_;
  std::optional<BatchNorm> norm_;
  Index vector_width_ = 0;
  std::vector<Linear> head_;
  Nonlinearity head_activation_;
  Dropout dropout_;
  std::vector<TargetBlock> dirichlet_blocks_;  // Empty for an ordinary head.
};

}  // namespace molweave::detail
