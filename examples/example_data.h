// What the examples that learn from SMILES share: their arguments, and the molecules.
#pragma once

#include <molweave/molweave.h>

#include <fstream>

namespace example {

namespace mw = molweave;

/// `PROGRAM [STEPS [FILE.smi]]`.
inline mw::Index steps_from(int argc, char** argv, mw::Index usual) {
  return argc > 1 ? std::stol(argv[1]) : usual;
}

struct Smiles {
  std::vector<std::string> train;
  std::vector<std::string> test;
};

/// The canonical SMILES of the small, single molecules in a list: by default, the 5,000 compounds
/// of the US National Cancer Institute that RDKit ships. A tenth is held back.
inline Smiles smiles_from(int argc, char** argv) {
  const std::string path = argc > 2 ? argv[2] : MOLWEAVE_NCI_SMILES;
  std::ifstream file(path);
  std::vector<std::string> all;
  for (std::string word, rest; file >> word && std::getline(file, rest);) {
    const mw::ParsedMolecule parsed = mw::parse_molecule(word, {.canonical_smiles = true});
    if (parsed.ok() && parsed.smiles.size() <= 60 && parsed.smiles.find('.') == std::string::npos)
      all.push_back(parsed.smiles);
  }
  if (all.size() < 100) throw mw::FileError(path + ": fewer than 100 molecules could be read");
  Smiles smiles;
  for (const std::string& text : all)
    (mw::RandomKey().derive(text).below(10, 0) == 0 ? smiles.test : smiles.train).push_back(text);
  return smiles;
}

/// Up over the first twentieth of the steps, then down to nothing.
inline double rate_at(mw::Index step, mw::Index steps, double peak) {
  const mw::Schedule schedule{.epochs = 20,
                              .warmup_epochs = 1,
                              .initial_rate = peak / 10,
                              .peak_rate = peak,
                              .final_rate = peak / 100,
                              .decay = mw::Decay::kLinear};
  return schedule.rate_at(20 * static_cast<double>(step) / static_cast<double>(steps));
}

}  // namespace example
