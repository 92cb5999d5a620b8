// Divides a list of molecules into pieces that are computed one at a time, so that memory follows
// the largest molecule and not the length of the list.
#pragma once

#include <span>
#include <vector>

#include "molweave/models/network_options.h"

namespace molweave::detail {

enum class Purpose : std::uint8_t { kTraining, kPrediction };

/// Where each piece of consecutive molecules starts, and the last one ends. Pieces are about equal
/// in atoms, or in pairs for a model that has them, and none is empty.
std::vector<Index> piece_bounds(const NetworkOptions& network, std::span<const Index> atom_counts,
                                Purpose purpose);

}  // namespace molweave::detail
