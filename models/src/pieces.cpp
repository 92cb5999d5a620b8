#include "molweave/models/detail/pieces.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "model_kind.h"

namespace molweave::detail {
namespace {

// About how many atoms an atom of a large organic molecule is paired with.
double partners_in(const NetworkOptions& network, Representation representation) {
  if (representation == Representation::kBonds) return 1;
  if (representation == Representation::kGeometry) return 1 + 0.4 * std::pow(network.cutoff, 3);
  return network.max_pair_distance == 0 ? HUGE_VAL
                                        : 1 + 3 * static_cast<double>(network.max_pair_distance);
}

}  // namespace

std::vector<Index> piece_bounds(const NetworkOptions& network, std::span<const Index> atom_counts,
                                Purpose purpose) {
  const ModelKind& kind = kind_of(network.model);
  // Predictions depend on no piece, so theirs are simply as large as stays near the L2 cache.
  const Index cached_rows = kind.representation == Representation::kBonds ? 1536 : 4096;
  const Index budget = purpose == Purpose::kTraining ? kind.training_rows : cached_rows;
  const double partners = partners_in(network, kind.representation);
  const auto rows_of = [&](Index atoms) {
    return 1 + atoms * static_cast<Index>(std::min(static_cast<double>(atoms), partners));
  };
  Index total = 0;
  for (const Index atoms : atom_counts) total += rows_of(atoms);
  // A power of two divides evenly among the usual numbers of threads.
  const auto pieces =
      static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>((total + budget - 1) / budget)));

  std::vector<Index> bounds;
  Index before = 0;
  Index current = -1;
  for (Index i = 0; i < std::ssize(atom_counts); ++i) {
    const Index rows = rows_of(atom_counts[i]);
    const Index piece =
        (before + rows / 2) / (total / pieces + 1);  // The one that holds its middle.
    if (std::exchange(current, piece) != piece) bounds.push_back(i);
    before += rows;
  }
  bounds.push_back(std::ssize(atom_counts));
  return bounds;
}

}  // namespace molweave::detail
