// RDKit's molecules with coordinates: read from mol blocks, or embedded.
#include <GraphMol/Conformer.h>
#include <GraphMol/DistGeomHelpers/Embedder.h>
#include <GraphMol/FileParsers/FileParsers.h>
#include <GraphMol/MolOps.h>
#include <GraphMol/SmilesParse/SmilesWrite.h>

#include "check_limit.h"
#include "geometry.h"
#include "rdkit_molecule.h"

namespace molweave::detail {
namespace {

// What RDKit would misread, or allocate for, without a word.
void screen_mol_block(std::string_view text, const MoleculeLimits& limits) {
  constexpr std::string_view kEnd = "\nM  END";
  constexpr std::string_view kCounts = "M  V30 COUNTS";
  const std::size_t end = text.find(kEnd);
  if (end == std::string::npos) throw InvalidArgument("the record has no \"M  END\"");
  if (text.find(kEnd, end + 1) != std::string::npos) {
    throw InvalidArgument("the record holds two molecules; a \"$$$$\" line is missing");
  }
  if (const std::size_t at = text.find(kCounts); at < end) {
    check_limit(
        "atoms",
        std::strtoll(std::string(text.substr(at + kCounts.size(), 32)).c_str(), nullptr, 10),
        limits.atoms);
  }
  for (std::size_t at = 0, line = 1; at < end; at = text.find('\n', at) + 1, ++line) {
    const std::string_view start =
        text.substr(at, std::min<std::size_t>(text.find('\n', at) - at, 30));
    if (line > 4 && start.size() == 30 && start[5] == ',') {
      throw InvalidArgument("the coordinates have decimal commas");
    }
  }
}

Molecule with_positions(const RDKit::ROMol& source) {
  Molecule molecule = read_molecule(source);
  for (const RDGeom::Point3D& point : source.getConformer().getPositions()) {
    molecule.positions.push_back(
        {static_cast<float>(point.x), static_cast<float>(point.y), static_cast<float>(point.z)});
  }
  return molecule;
}

// RDKit puts every fragment at the origin. Set in a row, they do not interact.
void separate_fragments(RDKit::RWMol& molecule) {
  constexpr double kGap = 20;
  std::vector<std::vector<int>> fragments;
  RDKit::MolOps::getMolFrags(molecule, fragments);
  RDGeom::POINT3D_VECT& points = molecule.getConformer().getPositions();
  double free_from = 0;
  for (const std::vector<int>& atoms : fragments) {
    const auto [left, right] =
        std::ranges::minmax(atoms, {}, [&](int atom) { return points[atom].x; });
    const double shift = free_from - points[left].x;
    for (const int atom : atoms) points[atom].x += shift;
    free_from = points[right].x + kGap;
  }
}

}  // namespace

RdkitMolecule parse_mol_block(std::string_view text, const MoleculeLimits& limits) {
  screen_mol_block(text, limits);
  const auto parsed = [block = std::string(text)](bool sanitize) {
    RdkitMolecule molecule(RDKit::MolBlockToMol(block, sanitize, /*removeHs=*/false));
    if (!molecule || molecule->getNumAtoms() == 0) throw InvalidArgument("the record has no atoms");
    return molecule;
  };
  const RdkitMolecule raw = parsed(false);
  check_size(*raw, raw->getNumAtoms(), limits);
  // Stereochemistry is perceived from them, so they matter even to a model that reads none.
  for (const RDGeom::Point3D& point : raw->getConformer().getPositions()) {
    if (!std::isfinite(point.lengthSq())) throw InvalidArgument("a coordinate is not finite");
  }
  return parsed(true);
}

std::string canonical_smiles(const RDKit::ROMol& molecule) {
  RDKit::RWMol plain(molecule);
  for (RDKit::Atom* atom : plain.atoms()) atom->setAtomMapNum(0);
  RDKit::MolOps::removeHs(plain);
  return RDKit::MolToSmiles(plain);
}

Molecule read_geometry(RDKit::RWMol& source) {
  const Molecule given = with_positions(source);
  const bool lacks_hydrogens =
      std::ranges::any_of(given.atoms, [](const Atom& atom) { return atom.hydrogens > 0; });
  const bool drawn = !source.getConformer().is3D() && !given.bonds.empty();
  if (drawn || (lies_flat(given) && lacks_hydrogens)) refuse_flat();
  check_geometry(given);
  source.getConformer().set3D(true);
  RDKit::MolOps::addHs(source, /*explicitOnly=*/false, /*addCoords=*/true);
  Molecule whole = with_positions(source);
  check_geometry(whole);
  return whole;
}

Molecule embed_conformer(const RDKit::ROMol& source, const MoleculeLimits& limits) {
  // RDKit's default is ten attempts for each atom, which takes minutes where none can succeed.
  constexpr unsigned kAttempts = 20;
  check_limit("atoms for a conformer", source.getNumHeavyAtoms(), limits.conformer_atoms);
  // A conformer depends on the order of the atoms.
  const RdkitMolecule molecule = parse_with_rdkit(canonical_smiles(source), limits);
  RDKit::MolOps::addHs(*molecule);
  RDKit::DGeomHelpers::EmbedParameters settings(RDKit::DGeomHelpers::ETKDGv3);
  settings.randomSeed = 1;
  settings.maxIterations = kAttempts;
  for (const bool from_random_points : {false, true}) {
    settings.useRandomCoords = from_random_points;
    if (RDKit::DGeomHelpers::EmbedMolecule(*molecule, settings) < 0) continue;
    separate_fragments(*molecule);
    Molecule embedded = with_positions(*molecule);
    check_geometry(embedded);
    return embedded;
  }
  throw InvalidArgument("no conformer was found; the stereochemistry may be impossible");
}

}  // namespace molweave::detail
