// What a network is trained on.
#pragma once

#include <functional>
#include <span>

#include "molweave/core/graph_batch.h"
#include "molweave/models/target.h"

namespace molweave::detail {

/// Labelled molecules, by row number.
struct Examples {
  /// Must be thread-safe.
  std::function<GraphBatch(std::span<const Index> rows)> graphs;
  std::function<Index(Index row)> atom_count;
  /// [rows, targets]: values in their own units, or class numbers; NaN where missing.
  std::span<const double> labels;
};

/// For examples with geometry. Sets each regression target's element offsets and mean by least
/// squares on `rows`, in double precision, and its scale to the spread of what they leave.
void fit_element_offsets(std::span<Target> targets, const Examples& examples,
                         std::span<const Index> rows);

}  // namespace molweave::detail
