// Names each edge and atom of a batch by all that its state in a network depends on.
#pragma once

#include <vector>

#include "molweave/core/graph_batch.h"
#include "molweave/layers/detail/content_key.h"
#include "molweave/layers/detail/sharing.h"

namespace molweave::detail {

/// Keys are made from feature values alone, so they mean the same in every batch.
struct Surroundings {
  std::vector<ContentKey> atom_kinds;  // By atom: its features.
  std::vector<ContentKey> edge_kinds;  // By edge: its bond's and its source's features.
  std::vector<std::vector<ContentKey>> edge_states;  // By step and edge: the tree behind it.
  std::vector<ContentKey> atom_states;               // By atom: the tree around it.
};

Surroundings name_surroundings(const GraphBatch& graph, Index depth, Flow flow);

/// For networks that pass messages between atoms. By step, from 0 to `depth`, and by atom: the
/// tree of atoms and their degrees around it.
std::vector<std::vector<ContentKey>> name_neighbourhoods(const GraphBatch& graph, Index depth);

}  // namespace molweave::detail
