// What a network is trained on.
#pragma once

#include <functional>
#include <span>

#include "molweave/models/detail/network.h"

namespace molweave::detail {

/// What a label says of the true value.
enum class Bound : std::uint8_t { kExact, kAtMost, kAtLeast };

/// Labelled molecules, by row number.
struct Examples {
  /// Must be thread-safe.
  std::function<Inputs(std::span<const Index> rows)> inputs;
  std::function<Index(Index row)> atom_count;
  /// [rows, targets]: values in their own units, or class numbers; NaN where missing.
  std::span<const double> labels;
  std::span<const Bound> bounds;  ///< One for each label.
};

/// For examples with geometry. Sets each regression target's element offsets and mean by least
/// squares on `rows`, in double precision, and its scale to the spread of what they leave.
void fit_element_offsets(std::span<Target> targets, const Examples& examples,
                         std::span<const Index> rows);

}  // namespace molweave::detail
