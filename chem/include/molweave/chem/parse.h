// Text to molecules, through RDKit. All of it is thread-safe.
//
// The first call selects RDKit's legacy stereo perception for the process, if the host or the
// environment had chosen the other: the two label double bonds differently.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "molweave/chem/molecule.h"
#include "molweave/core/graph_batch.h"

namespace molweave {

/// Checked before the step that larger input could stall or crash.
struct MoleculeLimits {
  Index smiles_bytes = 64 << 10;
  Index atoms = 2000;
  Index rings = 500;  ///< Independent ones.
  Index fragments = 1000;
  Index paired_atoms = 1000;    ///< For Representation::kPairs.
  Index conformer_atoms = 200;  ///< Other than hydrogens, where a conformer has to be made.
};

enum class MoleculeFormat : std::uint8_t {
  /// Atom maps are ignored, and a CXSMILES block is read. What RDKit would misread in silence is
  /// refused: empty text, letters outside ASCII, and other text after a space.
  kSmiles,
  /// One record of an SD file, V2000 or V3000. Without its geometry, it reads as its SMILES would.
  kMolBlock,
  /// One frame of an XYZ or extended XYZ file. It has no bonds, so it serves kGeometry only.
  kXyz,
};

enum class Hydrogens : std::uint8_t {
  kImplicit,
  kKept,   ///< Those that the SMILES writes as atoms stay atoms.
  kAdded,  ///< All are atoms.
};

/// What is done to every molecule of a model, in training and ever after.
struct Preparation {
  /// Keep the largest fragment, and neutralize it where protons can, by RDKit's MolStandardize.
  /// Given coordinates are never changed: a structure that this would change fails.
  bool standardize = false;
  FeatureSet features = FeatureSet::kDefault;
  Hydrogens hydrogens = Hydrogens::kImplicit;
  bool ignore_stereo = false;
};

inline constexpr Index kMostMorganRadius = 16;

struct ParseOptions {
  MoleculeFormat format = MoleculeFormat::kSmiles;
  /// For kGeometry, a SMILES gets one ETKDG conformer, the same for all its spellings under one
  /// version of RDKit, and a mol block gets any hydrogens that it lacks.
  Representation representation = Representation::kBonds;
  /// Also list the Morgan substructures up to this radius.
  std::optional<Index> morgan_radius;
  /// Also write the canonical SMILES, as is always done for a mol block.
  bool canonical_smiles = false;
  MoleculeLimits limits;
  Preparation preparation;
};

struct ParsedMolecule {
  Molecule molecule;
  std::string error;   ///< Such as "unclosed ring". Empty on success.
  std::string smiles;  ///< The canonical one, if ParseOptions ask for it.
  bool ok() const { return error.empty(); }
};

/// Sanitizes as RDKit does by default. Bad text throws nothing.
ParsedMolecule parse_molecule(std::string_view text, const ParseOptions& options = {});

/// Many, in parallel. Throws InvalidArgument, with its position, for the first that fails.
std::vector<Molecule> parse_molecules(std::span<const std::string> texts,
                                      const ParseOptions& options = {});

/// Such as "Cl", or "*" for 0. Throws RangeError for a number that no element has.
std::string element_symbol(int atomic_number);

/// Such as "2022.09.3".
std::string_view rdkit_version();

}  // namespace molweave
