// Equal states are computed once. docs/architecture.md explains it.
#pragma once

#include "molweave/core/graph_batch.h"
#include "molweave/core/segment_ops.h"

namespace molweave::detail {

enum class Sharing : std::uint8_t {
  kNone,   // One row for each edge and each atom.
  kEqual,  // One row for all edges, or atoms, whose surroundings are equal.
};

/// Which edges into its source an edge hears from, beyond the usual: all but its own reverse.
struct Flow {
  bool undirected = false;    // Also the reverse of each.
  bool with_reverse = false;  // Also its own reverse.
};

/// Where a batch's atoms are among the rows of a matrix of distinct states.
struct SharedAtoms {
  Segments rows;    // Atoms to rows.
  Links molecules;  // Rows to molecules: one link for each atom, in an order fixed by content.
};

}  // namespace molweave::detail
