// SMILES to molecules, through RDKit. All of it is thread-safe.
//
// The first call selects RDKit's legacy stereo perception for the process, if the host or the
// environment had chosen the other: the two label double bonds differently.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "molweave/chem/molecule.h"

namespace molweave {

/// Checked before RDKit's ring search, which larger input can stall or crash.
struct MoleculeLimits {
  Index smiles_bytes = 64 << 10;
  Index atoms = 2000;
  Index rings = 500;  ///< Independent ones.
  Index fragments = 1000;
};

struct ParsedSmiles {
  Molecule molecule;
  std::string error;  ///< Such as "unclosed ring". Empty on success.

  bool ok() const { return error.empty(); }
};

/// Sanitizes and removes hydrogens as RDKit does by default. Atom maps are ignored, and a CXSMILES
/// block is read. Refuses what RDKit would misread in silence: empty text, letters outside ASCII,
/// and other text after a space.
ParsedSmiles parse_smiles(std::string_view smiles, const MoleculeLimits& limits = {});

/// Many, in parallel. Throws InvalidArgument, with its position, for the first that fails.
std::vector<Molecule> parse_molecules(std::span<const std::string> smiles,
                                      const MoleculeLimits& limits = {});

/// Such as "2022.09.3".
std::string_view rdkit_version();

}  // namespace molweave
