// Molecules to batches of feature graphs. docs/model-format.md lists the features.
#pragma once

#include <span>

#include "molweave/chem/molecule.h"
#include "molweave/core/graph_batch.h"

namespace molweave {

inline constexpr Index kAtomFeatures = 72;
inline constexpr Index kBondFeatures = 14;

/// Throws RangeError if a bond names an atom that its molecule lacks.
GraphBatch make_batch(std::span<const Molecule> molecules);

/// Of molecules[rows[0]], molecules[rows[1]], ... Throws RangeError for a row that is not there.
GraphBatch make_batch(std::span<const Molecule> molecules, std::span<const Index> rows);

}  // namespace molweave
