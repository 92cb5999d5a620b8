#include "molweave/chem/parse.h"

#include <GraphMol/Fingerprints/MorganFingerprints.h>
#include <GraphMol/MolOps.h>
#include <GraphMol/MolStandardize/Charge.h>
#include <GraphMol/MolStandardize/Fragment.h>
#include <GraphMol/PartialCharges/GasteigerCharges.h>
#include <GraphMol/PeriodicTable.h>
#include <RDGeneral/versions.h>

#include "check_limit.h"
#include "geometry.h"
#include "molweave/core/detail/parallel.h"
#include "rdkit_molecule.h"

namespace molweave {
namespace {

void add_pair_details(const RDKit::ROMol& source, Molecule& molecule) {
  std::vector<double> charges(source.getNumAtoms());
  RDKit::computeGasteigerCharges(source, charges);
  for (const double charge : charges)
    molecule.partial_charges.push_back(static_cast<float>(charge));
  molecule.rings = source.getRingInfo()->atomRings();
}

std::vector<std::uint32_t> substructures_of(const RDKit::ROMol& source, Index radius) {
  if (radius < 0 || radius > kMostMorganRadius) {
    detail::fail<InvalidArgument>("the Morgan radius is {}; expected 0 to {}", radius,
                                  kMostMorganRadius);
  }
  RDKit::MorganFingerprints::BitInfoMap places;
  const std::unique_ptr<RDKit::SparseIntVect<std::uint32_t>> counts(
      RDKit::MorganFingerprints::getFingerprint(
          source, static_cast<unsigned>(radius), nullptr, nullptr, /*useChirality=*/false,
          /*useBondTypes=*/true,
          /*useCounts=*/true, /*onlyNonzeroInvariants=*/false, &places));
  std::vector<std::array<std::uint32_t, 3>> found;
  for (const auto& [id, centres] : places) {
    for (const auto& [atom, reach] : centres) found.push_back({atom, reach, id});
  }
  std::ranges::sort(found);
  std::vector<std::uint32_t> ids(found.size());
  std::ranges::transform(found, ids.begin(), [](const auto& entry) { return entry.back(); });
  return ids;
}

// Fragments are ranked by heavy atoms, with organic ones first.
std::string standardized(const RDKit::ROMol& molecule) {
  RDKit::MolStandardize::CleanupParameters ranking;
  ranking.preferOrganic = true;
  ranking.largestFragmentChooserCountHeavyAtomsOnly = true;
  const std::unique_ptr<RDKit::ROMol> largest(
      RDKit::MolStandardize::LargestFragmentChooser(ranking).choose(molecule));
  thread_local RDKit::MolStandardize::Uncharger uncharger;
  return detail::canonical_smiles(*std::unique_ptr<RDKit::ROMol>(uncharger.uncharge(*largest)));
}

// `fixed` is the molecule's canonical SMILES if it must not change, and else empty.
detail::RdkitMolecule prepared(std::string_view smiles, std::string_view fixed,
                               const ParseOptions& options) {
  const Preparation& preparation = options.preparation;
  detail::RdkitMolecule molecule =
      detail::parse_with_rdkit(smiles, options.limits, preparation.hydrogens == Hydrogens::kKept);
  if (preparation.standardize && smiles.find_first_of(".+-") != std::string::npos) {
    const std::string parent = standardized(*molecule);
    if (!fixed.empty() && parent != fixed)
      throw InvalidArgument(
          "it is a salt or is charged, and given coordinates cannot be standardized");
    molecule = detail::parse_with_rdkit(parent, options.limits);
  }
  if (preparation.hydrogens == Hydrogens::kAdded) RDKit::MolOps::addHs(*molecule);
  if (preparation.ignore_stereo) RDKit::MolOps::removeStereochemistry(*molecule);
  return molecule;
}

void parse_into(std::string_view text, const ParseOptions& options, ParsedMolecule& parsed) {
  const auto& [format, representation, morgan_radius, canonical_smiles, limits, preparation] =
      options;
  if (format == MoleculeFormat::kXyz) {
    if (representation != Representation::kGeometry || morgan_radius)
      throw InvalidArgument("XYZ has no bonds");
    parsed.molecule = detail::parse_xyz(text, limits);
    return;
  }
  detail::RdkitMolecule block;
  if (format == MoleculeFormat::kMolBlock) {
    block = detail::parse_mol_block(text, limits);
    text = parsed.smiles = detail::canonical_smiles(*block);
  }
  const detail::RdkitMolecule source =
      prepared(text, block && representation == Representation::kGeometry ? text : "", options);
  parsed.molecule = representation != Representation::kGeometry
                        ? detail::read_molecule(*source, preparation.features)
                    : block ? detail::read_geometry(*block)
                            : detail::embed_conformer(*source, limits);
  if (representation == Representation::kPairs) {
    detail::check_limit("atoms to pair", source->getNumAtoms(), limits.paired_atoms);
    add_pair_details(*source, parsed.molecule);
  }
  if (canonical_smiles && (!block || preparation.standardize))
    parsed.smiles = detail::canonical_smiles(*source);
  if (morgan_radius) parsed.molecule.substructures = substructures_of(*source, *morgan_radius);
}

}  // namespace

ParsedMolecule parse_molecule(std::string_view text, const ParseOptions& options) {
  ParsedMolecule parsed;
  try {
    detail::with_rdkit([&] { parse_into(text, options, parsed); });
  } catch (const InvalidArgument& error) {
    parsed.molecule = {};
    parsed.error = error.what();
  }
  return parsed;
}

std::vector<Molecule> parse_molecules(std::span<const std::string> texts,
                                      const ParseOptions& options) {
  std::vector<Molecule> molecules(texts.size());
  std::vector<std::string> errors(texts.size());
  detail::parallel_tasks(std::ssize(texts), [&](Index i) {
    ParsedMolecule result = parse_molecule(texts[i], options);
    molecules[i] = std::move(result.molecule);
    errors[i] = std::move(result.error);
  });
  for (std::size_t i = 0; i < errors.size(); ++i) {
    if (errors[i].empty()) continue;
    detail::fail<InvalidArgument>("parse_molecules: texts[{}] = \"{:.80}\": {}", i, texts[i],
                                  errors[i]);
  }
  return molecules;
}

std::string element_symbol(int atomic_number) {
  if (atomic_number < 0 || atomic_number >= kElements) {
    detail::fail<RangeError>("element_symbol: no element has the number {}", atomic_number);
  }
  return RDKit::PeriodicTable::getTable()->getElementSymbol(atomic_number);
}

std::string_view rdkit_version() { return RDKit::rdkitVersion; }

}  // namespace molweave
