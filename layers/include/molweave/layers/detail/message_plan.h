// Which rows a D-MPNN computes for a batch, and from which others.
// docs/architecture.md explains the sharing.
#pragma once

#include <memory>
#include <vector>

#include "molweave/core/graph_batch.h"
#include "molweave/core/segment_ops.h"
#include "molweave/layers/detail/message_cache.h"
#include "molweave/layers/detail/sharing.h"

namespace molweave::detail {

/// Every sum in a plan runs in an order fixed by content, so any two plans give the same bits.
struct MessagePlan {
  /// The rows that one step computes.
  struct Step {
    Links own;      // From the rows of edge_inputs, or of atom_inputs: one link each.
    Links parents;  // From the messages of the step before, whether computed or recalled.
  };

  Tensor edge_inputs;  // [kinds of edge, atom features + bond features]
  Tensor atom_inputs;  // [kinds of atom, atom features]
  std::vector<Step> edge_steps;
  Step atom_step;
  SharedAtoms atoms;  // Rows of atom_step.

  /// For each edge step, what a cache supplied. Empty without a cache. A plan that has these is
  /// run once by each member of the cache, in order and on one thread.
  std::vector<std::unique_ptr<RecalledMessages>> recalled;
};

/// Messages that `cache` holds are left out of the plan, and so is all that only they need.
MessagePlan plan_messages(const GraphBatch& graph, Index depth, Sharing sharing,
                          MessageCache* cache = nullptr, Flow flow = {});

}  // namespace molweave::detail
