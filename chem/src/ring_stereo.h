// Labels for centres that are only cis or trans across a ring.
#pragma once

#include <GraphMol/ROMol.h>

#include <span>

#include "molweave/chem/molecule.h"

namespace molweave::detail {

/// RDKit's fast labelling leaves such centres out. This labels `centres` of `molecule`, which was
/// read from `source`, by the full CIP rules. Those in a very large cage stay unlabelled.
void label_ring_centres(const RDKit::ROMol& source, std::span<const Id> centres,
                        Molecule& molecule);

}  // namespace molweave::detail
