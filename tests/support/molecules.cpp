#include "support/molecules.h"

#include <fmt/format.h>

#include "molweave/core/random.h"
#include "support/files.h"

namespace molweave {

std::vector<std::string> chembl_smiles(Index count) {
  std::vector<std::string> smiles;
  for (const auto& row : read_rows(MOLWEAVE_CHEMBL_SMILES)) {
    if (std::ssize(smiles) < count) smiles.push_back(row.front());
  }
  return smiles;
}

const std::vector<std::string>& varied_smiles() {
  static const std::vector<std::string> kSmiles = {
      "CC(=O)Oc1ccccc1C(=O)O",
      "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
      "CC(C)Cc1ccc(cc1)[C@H](C)C(=O)O",
      "CN1CCC[C@H]1c1cccnc1",
      "OC[C@H]1O[C@@H](O)[C@H](O)[C@@H](O)[C@@H]1O",
      "CC1(C)S[C@@H]2[C@H](NC(=O)Cc3ccccc3)C(=O)N2[C@H]1C(=O)O",
      "C/C=C/C=C\\C(=O)O",
      "C[C@H]1CC[C@@H](C)CC1",
      "NC[C@H]1CC[C@@H](CC1)C(=O)O",
      "C1C2CC3CC1CC(C2)C3",
      "C12C3C4C1C5C2C3C45",
      "C1CC1",
      "c1ccccc1",
      "[Na+].[Cl-]",
      "O",
      "CC",
      "[H][H]",
      "[13CH4]",
      "FS(F)(F)(F)(F)F",
      "Cl[Pt](Cl)(N)N",
      "C[N+](C)(C)CC(=O)[O-].O"};
  return kSmiles;
}

std::string toy_table() {
  std::string table = "smiles,size,has_n,halogen,set\n";
  const std::vector<std::pair<std::string, std::string>> starts = {
      {"", "none"}, {"Cl", "chloro"}, {"F", "fluoro"}};
  Index row = 0;
  for (const auto& [start, halogen] : starts) {
    for (std::size_t chain = 1; chain <= 12; ++chain) {
      for (const std::string end :
           {"O", "N", "C(=O)O", "C#N", "c1ccccc1", "c1ccncc1", "C1CCOCC1", "N1CCCC1"}) {
        const Index draw = RandomKey().below(10, row++);
        table += fmt::format("{}{}{},{},{:d},{},{}\n", start, std::string(chain, 'C'), end,
                             100 + 10 * chain, end.find_first_of("Nn") != std::string::npos,
                             halogen, draw == 0 ? "test" : (draw == 1 ? "val" : "train"));
      }
    }
  }
  return table;
}

}  // namespace molweave
