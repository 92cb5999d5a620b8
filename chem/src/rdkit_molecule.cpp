// RDKit's enumerations are mapped by name: their numbers differ between its versions.
#include "rdkit_molecule.h"

#include <GraphMol/RingInfo.h>

#include "ring_stereo.h"

namespace molweave::detail {
namespace {

Hybridization hybridization_of(const RDKit::Atom& atom) {
  switch (atom.getHybridization()) {
    case RDKit::Atom::S: return Hybridization::kS;
    case RDKit::Atom::SP: return Hybridization::kSp;
    case RDKit::Atom::SP2: return Hybridization::kSp2;
    case RDKit::Atom::SP2D: return Hybridization::kSp2d;
    case RDKit::Atom::SP3: return Hybridization::kSp3;
    case RDKit::Atom::SP3D: return Hybridization::kSp3d;
    case RDKit::Atom::SP3D2: return Hybridization::kSp3d2;
    default: return Hybridization::kOther;
  }
}

BondType type_of(const RDKit::Bond& bond) {
  switch (bond.getBondType()) {
    case RDKit::Bond::SINGLE: return BondType::kSingle;
    case RDKit::Bond::DOUBLE: return BondType::kDouble;
    case RDKit::Bond::TRIPLE: return BondType::kTriple;
    case RDKit::Bond::AROMATIC: return BondType::kAromatic;
    default: return BondType::kOther;
  }
}

BondStereo stereo_of(const RDKit::Bond& bond) {
  switch (bond.getStereo()) {
    case RDKit::Bond::STEREONONE: return BondStereo::kNone;
    case RDKit::Bond::STEREOANY: return BondStereo::kAny;
    case RDKit::Bond::STEREOZ: return BondStereo::kZ;
    case RDKit::Bond::STEREOE: return BondStereo::kE;
    case RDKit::Bond::STEREOCIS: return BondStereo::kCis;
    case RDKit::Bond::STEREOTRANS: return BondStereo::kTrans;
    default: return BondStereo::kOther;
  }
}

Chirality tag_of(const RDKit::Atom& atom) {
  switch (atom.getChiralTag()) {
    case RDKit::Atom::CHI_UNSPECIFIED: return Chirality::kNone;
    case RDKit::Atom::CHI_TETRAHEDRAL_CW: return Chirality::kClockwise;
    case RDKit::Atom::CHI_TETRAHEDRAL_CCW: return Chirality::kCounterclockwise;
    case RDKit::Atom::CHI_OTHER: return Chirality::kUnknownTag;
    default: return Chirality::kOtherTag;
  }
}

std::uint8_t saturated(unsigned count) { return static_cast<std::uint8_t>(std::min(count, 255U)); }

}  // namespace

bool is_tetrahedral(const RDKit::Atom& atom) {
  return atom.getChiralTag() == RDKit::Atom::CHI_TETRAHEDRAL_CW ||
         atom.getChiralTag() == RDKit::Atom::CHI_TETRAHEDRAL_CCW;
}

Chirality label_of(const RDKit::Atom& atom) {
  std::string label;
  if (!is_tetrahedral(atom) || !atom.getPropIfPresent(RDKit::common_properties::_CIPCode, label)) {
    return Chirality::kNone;
  }
  if (label == "R") return Chirality::kR;
  if (label == "S") return Chirality::kS;
  if (label == "r") return Chirality::kPseudoR;
  return label == "s" ? Chirality::kPseudoS : Chirality::kNone;
}

Molecule read_molecule(const RDKit::ROMol& source, FeatureSet features) {
  Molecule molecule;
  molecule.atoms.reserve(source.getNumAtoms());
  molecule.bonds.reserve(source.getNumBonds());
  std::vector<Id> unlabelled;
  for (const RDKit::Atom* atom : source.atoms()) {
    const unsigned hydrogens = atom->getTotalNumHs();
    molecule.atoms.push_back(
        {.element = saturated(atom->getAtomicNum()),
         .degree = saturated(atom->getDegree() + hydrogens),
         .charge = static_cast<std::int8_t>(atom->getFormalCharge()),
         .hydrogens = saturated(hydrogens),
         .chirality = features == FeatureSet::kDefault ? label_of(*atom) : tag_of(*atom),
         .hybridization = hybridization_of(*atom),
         .aromatic = atom->getIsAromatic(),
         .mass = static_cast<float>(atom->getMass())});
    if (is_tetrahedral(*atom) && molecule.atoms.back().chirality == Chirality::kNone) {
      unlabelled.push_back(static_cast<Id>(atom->getIdx()));
    }
  }
  const RDKit::RingInfo& rings = *source.getRingInfo();
  for (const RDKit::Bond* bond : source.bonds()) {
    molecule.bonds.push_back({.begin = static_cast<Id>(bond->getBeginAtomIdx()),
                              .end = static_cast<Id>(bond->getEndAtomIdx()),
                              .type = type_of(*bond),
                              .stereo = stereo_of(*bond),
                              .conjugated = bond->getIsConjugated(),
                              .in_ring = rings.numBondRings(bond->getIdx()) > 0});
  }
  if (!unlabelled.empty()) label_ring_centres(source, unlabelled, molecule);
  return molecule;
}

}  // namespace molweave::detail
