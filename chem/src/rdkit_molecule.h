// Between SMILES, RDKit's molecules and ours. Only source files that need RDKit include this.
#pragma once

#include <GraphMol/RWMol.h>

#include <memory>
#include <string_view>

#include "molweave/chem/smiles.h"

namespace molweave::detail {

/// What RDKit's default parse gives, in fewer steps. Throws InvalidArgument with the cause alone.
std::unique_ptr<RDKit::RWMol> parse_with_rdkit(std::string_view smiles,
                                               const MoleculeLimits& limits);

/// Reads a sanitized molecule whose stereochemistry has been assigned.
Molecule read_molecule(const RDKit::ROMol& source);

bool is_tetrahedral(const RDKit::Atom& atom);

/// The CIP label that RDKit has given the atom, if any.
Chirality label_of(const RDKit::Atom& atom);

}  // namespace molweave::detail
