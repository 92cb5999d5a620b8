#include "molweave/chem/smiles.h"

#include <GraphMol/Chirality.h>
#include <GraphMol/MolOps.h>
#include <GraphMol/SanitException.h>
#include <GraphMol/SmilesParse/SmilesParse.h>
#include <RDGeneral/versions.h>

#include <mutex>

#include "molweave/chem/detail/smiles_text.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/parallel.h"
#include "rdkit_molecule.h"

namespace molweave {
namespace detail {
namespace {

void pin_stereo_perception() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (!RDKit::Chirality::getUseLegacyStereoPerception()) {
      RDKit::Chirality::setUseLegacyStereoPerception(true);
    }
  });
}

void check_limit(std::string_view what, Index count, Index limit) {
  if (count > limit) fail<LimitError>("{} {}, over the limit of {}", count, what, limit);
}

void check_size(const RDKit::RWMol& molecule, std::string_view smiles,
                const MoleculeLimits& limits) {
  const Index atoms = molecule.getNumAtoms();
  check_limit("atoms", atoms, limits.atoms);
  const auto rings_given = [&](Index fragments) {
    return molecule.getNumBonds() - atoms + fragments;
  };
  // Dots bound the number of fragments, which spares all but extreme molecules the count.
  Index fragments = std::ranges::count(smiles, '.') + 1;
  if (fragments > limits.fragments || rings_given(fragments) > limits.rings) {
    std::vector<int> fragment_of;
    fragments = RDKit::MolOps::getMolFrags(molecule, fragment_of);
  }
  check_limit("fragments", fragments, limits.fragments);
  check_limit("rings", rings_given(fragments), limits.rings);
}

std::unique_ptr<RDKit::RWMol> parsed(const std::string& smiles, bool finish) {
  RDKit::SmilesParserParams settings;
  settings.sanitize = finish;
  settings.removeHs = finish;
  std::unique_ptr<RDKit::RWMol> molecule(RDKit::SmilesToMol(smiles, settings));
  if (!molecule) throw InvalidArgument(diagnose_syntax(smiles));
  return molecule;
}

bool has_hydrogen_atom(const RDKit::RWMol& molecule) {
  for (unsigned atom = 0; atom < molecule.getNumAtoms(); ++atom) {
    if (molecule.getAtomWithIdx(atom)->getAtomicNum() == 1) return true;
  }
  return false;
}

// The default parse also searches for hydrogens to remove and for stereochemistry, at a cost even
// where the text shows that there is none.
std::unique_ptr<RDKit::RWMol> parse_in_stages(const std::string& smiles,
                                              const MoleculeLimits& limits) {
  std::unique_ptr<RDKit::RWMol> molecule = parsed(smiles, false);
  check_size(*molecule, smiles, limits);
  if (smiles.ends_with('|') || has_hydrogen_atom(*molecule)) return parsed(smiles, true);
  RDKit::MolOps::sanitizeMol(*molecule);
  if (smiles.find_first_of("@/\\") != std::string::npos) {
    RDKit::MolOps::assignStereochemistry(*molecule, /*cleanIt=*/true);
  }
  return molecule;
}

}  // namespace

std::unique_ptr<RDKit::RWMol> parse_with_rdkit(std::string_view smiles,
                                               const MoleculeLimits& limits) {
  pin_stereo_perception();
  check_limit("characters", std::ssize(smiles), limits.smiles_bytes);
  if (const std::string fault = screen_smiles(smiles); !fault.empty()) throw InvalidArgument(fault);
  try {
    return parse_in_stages(without_atom_maps(smiles), limits);
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    std::string cause = error.what();
    std::ranges::replace(cause, '\n', ' ');
    cause.erase(cause.find_last_not_of(' ') + 1);
    throw InvalidArgument(cause.empty() ? "RDKit rejects it" : cause);
  }
}

}  // namespace detail

ParsedSmiles parse_smiles(std::string_view smiles, const MoleculeLimits& limits) {
  try {
    return {.molecule = detail::read_molecule(*detail::parse_with_rdkit(smiles, limits))};
  } catch (const InvalidArgument& error) {
    return {.error = error.what()};
  }
}

std::vector<Molecule> parse_molecules(std::span<const std::string> smiles,
                                      const MoleculeLimits& limits) {
  std::vector<Molecule> molecules(smiles.size());
  std::vector<std::string> errors(smiles.size());
  detail::parallel_for(std::ssize(smiles), 8, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      ParsedSmiles result = parse_smiles(smiles[i], limits);
      molecules[i] = std::move(result.molecule);
      errors[i] = std::move(result.error);
    }
  });
  for (std::size_t i = 0; i < errors.size(); ++i) {
    if (errors[i].empty()) continue;
    detail::fail<InvalidArgument>("parse_molecules: smiles[{}] = \"{:.80}\": {}", i, smiles[i],
                                  errors[i]);
  }
  return molecules;
}

std::string_view rdkit_version() { return RDKit::rdkitVersion; }

}  // namespace molweave
