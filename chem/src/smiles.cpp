// SMILES to RDKit's molecules.
#include <GraphMol/Chirality.h>
#include <GraphMol/MolOps.h>
#include <GraphMol/SanitException.h>
#include <GraphMol/SmilesParse/SmilesParse.h>

#include <mutex>

#include "check_limit.h"
#include "molweave/chem/detail/smiles_text.h"
#include "rdkit_molecule.h"

namespace molweave::detail {
namespace {

void pin_stereo_perception() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (!RDKit::Chirality::getUseLegacyStereoPerception()) {
      RDKit::Chirality::setUseLegacyStereoPerception(true);
    }
  });
}

RdkitMolecule parsed(const std::string& smiles, bool sanitize, bool remove_hydrogens) {
  RDKit::SmilesParserParams settings;
  settings.sanitize = sanitize;
  settings.removeHs = remove_hydrogens;
  RdkitMolecule molecule(RDKit::SmilesToMol(smiles, settings));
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
RdkitMolecule parse_in_stages(const std::string& smiles, const MoleculeLimits& limits,
                              bool keep_hydrogens) {
  RdkitMolecule molecule = parsed(smiles, false, false);
  check_size(*molecule, std::ranges::count(smiles, '.') + 1, limits);
  if (smiles.ends_with('|') || has_hydrogen_atom(*molecule))
    return parsed(smiles, true, !keep_hydrogens);
  RDKit::MolOps::sanitizeMol(*molecule);
  if (smiles.find_first_of("@/\\") != std::string::npos) {
    RDKit::MolOps::assignStereochemistry(*molecule, /*cleanIt=*/true);
  }
  return molecule;
}

}  // namespace

void check_size(const RDKit::RWMol& molecule, Index most_fragments, const MoleculeLimits& limits) {
  const Index atoms = molecule.getNumAtoms();
  check_limit("atoms", atoms, limits.atoms);
  const auto rings_given = [&](Index fragments) {
    return molecule.getNumBonds() - atoms + fragments;
  };
  Index fragments = most_fragments;
  if (fragments > limits.fragments || rings_given(fragments) > limits.rings) {
    std::vector<int> fragment_of;
    fragments = RDKit::MolOps::getMolFrags(molecule, fragment_of);
  }
  check_limit("fragments", fragments, limits.fragments);
  check_limit("rings", rings_given(fragments), limits.rings);
}

RdkitMolecule parse_with_rdkit(std::string_view smiles, const MoleculeLimits& limits,
                               bool keep_hydrogens) {
  check_limit("characters", std::ssize(smiles), limits.smiles_bytes);
  if (const std::string fault = screen_smiles(smiles); !fault.empty()) throw InvalidArgument(fault);
  return parse_in_stages(without_atom_maps(smiles), limits, keep_hydrogens);
}

void with_rdkit(const std::function<void()>& work) {
  pin_stereo_perception();
  try {
    work();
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

}  // namespace molweave::detail
