// Molecule: what a network needs to know of a molecule, in a few hundred bytes.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "molweave/core/index.h"

namespace molweave {

/// A tetrahedral centre's CIP label. Unlike RDKit's chiral tag, it does not depend on how the
/// molecule was written.
enum class Chirality : std::uint8_t {
  kNone,
  kR,
  kS,
  kPseudoR,
  kPseudoS,
  // With one of Chemprop's feature sets, atoms have the tag instead.
  kClockwise,
  kCounterclockwise,
  kUnknownTag,
  kOtherTag,
};

enum class Hybridization : std::uint8_t { kS, kSp, kSp2, kSp2d, kSp3, kSp3d, kSp3d2, kOther };

enum class BondType : std::uint8_t { kSingle, kDouble, kTriple, kAromatic, kOther };

enum class BondStereo : std::uint8_t { kNone, kAny, kZ, kE, kCis, kTrans, kOther };

/// Which numbers describe atoms and bonds. All but the first are Chemprop's, for its models.
enum class FeatureSet : std::uint8_t { kDefault, kChempropV2, kChempropV1, kOrganic, kRigr };

struct Atom {
  std::uint8_t element = 0;  ///< The atomic number; 0 for `*`.
  std::uint8_t degree = 0;   ///< Neighbours, hydrogens included.
  std::int8_t charge = 0;
  std::uint8_t hydrogens = 0;  ///< Those that are not atoms of the graph.
  Chirality chirality = Chirality::kNone;
  Hybridization hybridization = Hybridization::kOther;
  bool aromatic = false;
  float mass = 0;

  bool operator==(const Atom&) const = default;
};

struct Bond {
  Id begin = 0;  ///< Positions among the molecule's atoms.
  Id end = 0;
  BondType type = BondType::kSingle;
  BondStereo stereo = BondStereo::kNone;
  bool conjugated = false;
  bool in_ring = false;

  bool operator==(const Bond&) const = default;
};

/// x, y and z in Å.
using Position = std::array<float, 3>;

struct Molecule {
  std::vector<Atom> atoms;
  std::vector<Bond> bonds;

  // The rest is empty unless ParseOptions ask for it.

  std::vector<Position> positions;     ///< By atom, for Representation::kGeometry.
  std::vector<float> partial_charges;  ///< By atom, for kPairs: Gasteiger's, which may be NaN.
  std::vector<std::vector<Id>> rings;  ///< For kPairs: the atoms of each of the smallest rings.
  /// RDKit's Morgan identifiers, atom by atom and from radius 0 outward, as Mol2vec reads them.
  std::vector<std::uint32_t> substructures;

  bool operator==(const Molecule&) const = default;
};

}  // namespace molweave
