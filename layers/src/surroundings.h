// Names each edge and atom of a batch by all that its D-MPNN state depends on.
#pragma once

#include <vector>

#include "molweave/core/graph_batch.h"
#include "molweave/layers/detail/content_key.h"

namespace molweave::detail {

/// Keys are made from feature values alone, so they mean the same in every batch.
struct Surroundings {
  std::vector<ContentKey> atom_kinds;  // By atom: its features.
  std::vector<ContentKey> edge_kinds;  // By edge: its bond's and its source's features.
  std::vector<std::vector<ContentKey>> edge_states;  // By step and edge: the tree behind it.
  std::vector<ContentKey> atom_states;               // By atom: the tree around it.
};

Surroundings name_surroundings(const GraphBatch& graph, Index depth);

}  // namespace molweave::detail
