#include "molweave/chem/parse.h"

#include <GraphMol/Fingerprints/MorganFingerprints.h>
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

void parse_into(std::string_view text, const ParseOptions& options, ParsedMolecule& parsed) {
  const auto& [format, representation, morgan_radius, canonical_smiles, limits] = options;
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
  const detail::RdkitMolecule source = detail::parse_with_rdkit(text, limits);
  parsed.molecule = representation != Representation::kGeometry ? detail::read_molecule(*source)
                    : block                                     ? detail::read_geometry(*block)
                            : detail::embed_conformer(*source, limits);
  if (representation == Representation::kPairs) {
    detail::check_limit("atoms to pair", source->getNumAtoms(), limits.paired_atoms);
    add_pair_details(*source, parsed.molecule);
  }
  if (canonical_smiles && !block) parsed.smiles = detail::canonical_smiles(*source);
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
