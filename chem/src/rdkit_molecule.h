// Between text, RDKit's molecules and ours. Only source files that need RDKit include this.
// What is wrong with a molecule is thrown as InvalidArgument, with the cause alone.
#pragma once

#include <GraphMol/RWMol.h>

#include <functional>
#include <memory>

#include "molweave/chem/parse.h"

namespace molweave::detail {

using RdkitMolecule = std::unique_ptr<RDKit::RWMol>;

/// Runs `work` with the stereo perception pinned, and rethrows RDKit's exceptions as ours.
void with_rdkit(const std::function<void()>& work);

/// `most_fragments` is any upper bound; a small one spares the count.
void check_size(const RDKit::RWMol& molecule, Index most_fragments, const MoleculeLimits& limits);

/// What RDKit's default parse gives, in fewer steps.
RdkitMolecule parse_with_rdkit(std::string_view smiles, const MoleculeLimits& limits,
                               bool keep_hydrogens = false);
/// Sanitized, with the block's own hydrogens and coordinates.
RdkitMolecule parse_mol_block(std::string_view text, const MoleculeLimits& limits);
/// Without hydrogens and atom maps.
std::string canonical_smiles(const RDKit::ROMol& molecule);

/// Reads a sanitized molecule whose stereochemistry has been assigned.
Molecule read_molecule(const RDKit::ROMol& source, FeatureSet features = FeatureSet::kDefault);
/// With every hydrogen, at the coordinates that a mol block gave.
Molecule read_geometry(RDKit::RWMol& source);
/// With every hydrogen, in a new conformer.
Molecule embed_conformer(const RDKit::ROMol& source, const MoleculeLimits& limits);

bool is_tetrahedral(const RDKit::Atom& atom);
/// The CIP label that RDKit has given the atom, if any.
Chirality label_of(const RDKit::Atom& atom);

}  // namespace molweave::detail
