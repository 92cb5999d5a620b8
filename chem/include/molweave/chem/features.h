// Molecules to batches of feature graphs. docs/model-format.md lists the features.
#pragma once

#include <span>

#include "molweave/chem/molecule.h"
#include "molweave/core/graph_batch.h"

namespace molweave {

inline constexpr Index kAtomFeatures = 72;
inline constexpr Index kBondFeatures = 14;

/// With Representation::kPairs, an atom also has its partial charge and the sizes of its rings.
inline constexpr Index kPairedAtomFeatures = 80;
inline constexpr Index kPairFeatures = 16;

/// Those of kDefault are kAtomFeatures and kBondFeatures.
Index atom_feature_count(FeatureSet features);
Index bond_feature_count(FeatureSet features);

struct BatchOptions {
  Representation representation = Representation::kBonds;
  /// For kPairs: pair only atoms at most this many bonds apart. 0 pairs all atoms of a molecule.
  Index max_pair_distance = 0;
  FeatureSet features = FeatureSet::kDefault;  ///< As the molecules were parsed for.
};

/// Throws RangeError if a bond names an atom that its molecule lacks, and InvalidArgument if a
/// molecule was not parsed for the representation.
GraphBatch make_batch(std::span<const Molecule> molecules, const BatchOptions& options = {});
/// Of molecules[rows[0]], molecules[rows[1]], ... Throws RangeError for a row that is not there.
GraphBatch make_batch(std::span<const Molecule> molecules, std::span<const Index> rows,
                      const BatchOptions& options = {});

}  // namespace molweave
