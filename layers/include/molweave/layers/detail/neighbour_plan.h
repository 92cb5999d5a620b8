// Which rows a GCN or a GIN computes for a batch, and from which others.
#pragma once

#include <vector>

#include "molweave/layers/detail/sharing.h"

namespace molweave::detail {

/// Every sum in a plan runs in an order fixed by content, so any two plans give the same bits.
struct NeighbourPlan {
  struct Step {
    Links links;     // From the rows of the step before: an atom's own, then its neighbours'.
    Tensor weights;  // f64 [links, 1]: 1 / sqrt(the product of both atoms' numbers of links).
  };

  Tensor atom_inputs;  // [kinds of atom, atom features]
  std::vector<Step> steps;
  SharedAtoms atoms;  // Rows of the last step.
};

NeighbourPlan plan_neighbours(const GraphBatch& graph, Index depth, Sharing sharing);

}  // namespace molweave::detail
