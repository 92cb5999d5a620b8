// Graph convolutions: networks in which each atom sums its neighbours' states. They ignore the
// features of bonds.
//
// Atoms with the same surroundings share one computation, unless dropout is active. An atom's state
// does not depend, by a single bit, on the order of atoms or on the rest of the batch.
#pragma once

#include <vector>

#include "molweave/core/graph_batch.h"
#include "molweave/layers/dense.h"

namespace molweave {

namespace detail {
struct NeighbourPlan;
}

enum class Convolution : std::uint8_t {
  /// h'(v) = relu(b + sum of h(u) W / sqrt(n(u) n(v))) over v and its neighbours u, where n counts
  /// an atom and its neighbours. Kipf and Welling, 2017.
  kGcn,
  /// h'(v) = MLP(sum of h(u)) over v and its neighbours u, with two layers and ReLU after each.
  /// GIN-0 of Xu et al., 2019.
  kGin,
};

struct GraphConvolutionsOptions {
  Convolution kind = Convolution::kGcn;
  Index atom_features = 0;
  Index width = 300;
  Index depth = 3;  ///< At least 1.
  double dropout = 0;
};

/// `depth` convolutions, one after another, each followed by dropout.
class GraphConvolutions {
 public:
  GraphConvolutions(const Scope& scope, const GraphConvolutionsOptions& options);

  /// -> [atoms, width].
  Tensor operator()(const Context& context, const GraphBatch& graph) const;
  /// For the library's own networks: the states of the plan's distinct atoms.
  Tensor operator()(const Context& context, const detail::NeighbourPlan& plan) const;

 private:
  struct Step {
    Linear message;
    ParameterId bias;
    std::optional<Linear> update;  // A GIN's second layer.
  };

  std::vector<Step> steps_;
  Dropout dropout_;
};

}  // namespace molweave
