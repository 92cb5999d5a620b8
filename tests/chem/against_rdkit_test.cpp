// Our reading of molecules against RDKit's own default parse and its SMILES writer.
#include <GraphMol/MolOps.h>
#include <GraphMol/SmilesParse/SmilesParse.h>
#include <GraphMol/SmilesParse/SmilesWrite.h>
#include <gmock/gmock.h>

#include <mutex>

#include "molweave/chem/detail/smiles_text.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/core/random.h"
#include "molweave/io/detail/cell_text.h"
#include "rdkit_molecule.h"
#include "support/files.h"
#include "support/molecules.h"

namespace molweave {
namespace {

using Smiles = std::vector<std::string>;

// Empty if RDKit rejects it.
Molecule by_default_parse(const std::string& smiles) {
  try {
    const std::unique_ptr<RDKit::RWMol> molecule(
        RDKit::SmilesToMol(detail::without_atom_maps(smiles)));
    return molecule ? detail::read_molecule(*molecule) : Molecule();
  } catch (const std::exception&) {
    return {};
  }
}

template <class Test>
Smiles those_failing(const Smiles& smiles, const Test& passes) {
  Smiles failing;
  std::mutex mutex;
  detail::parallel_for(std::ssize(smiles), 16, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      if (passes(smiles[i])) continue;
      const std::lock_guard lock(mutex);
      failing.push_back(smiles[i]);
    }
  });
  return failing;
}

bool stages_change_nothing(const std::string& smiles) {
  return parse_molecule(smiles).molecule == by_default_parse(smiles);
}

TEST(StagedParse, EqualsTheDefaultParse) {
  Smiles smiles = chembl_smiles(1017);
  smiles.insert(smiles.end(), varied_smiles().begin(), varied_smiles().end());
  smiles.insert(smiles.end(),
                {"[H]OC([H])([H])C", "[H]/N=C(/C)CC", "[2H][C@](C)(N)O", "[CH2]C",
                 "C[C@H](N)C(=O)O |&1:1|", "CN(=O)=O", "C1=CNC=C1", "C(C)(C)(C)(C)C"});
  EXPECT_THAT(those_failing(smiles, stages_change_nothing), testing::IsEmpty());
}

class PublicData : public testing::TestWithParam<const char*> {};

INSTANTIATE_TEST_SUITE_P(, PublicData,
                         testing::Values("moleculenet/hiv.csv.gz", "moleculenet/tox21.csv.gz",
                                         "unlabelled/zinc250k.smi.gz"));

TEST_P(PublicData, ParsesInStagesAsByDefault) {
  const auto path = shared_file(std::string("data/") + GetParam());
  if (!path) GTEST_SKIP() << "MOLWEAVE_SHARED is not set";
  const Rows rows = read_rows(*path);
  const auto named = std::ranges::find_if(rows.front(), detail::names_smiles);
  const Index column = named == rows.front().end() ? 0 : named - rows.front().begin();
  Smiles smiles;
  for (const auto& row : rows) smiles.emplace_back(detail::trimmed(row[column]));
  ASSERT_GT(smiles.size(), 7000U);
  EXPECT_THAT(those_failing(smiles, stages_change_nothing), testing::IsEmpty());
}

// The features that a respelling could disturb, in no order.
std::vector<std::vector<int>> bag_of_bonds(const Molecule& molecule) {
  const auto code = [&](Id number) {
    const Atom& atom = molecule.atoms[number];
    return atom.element * 1000 + atom.degree * 100 + atom.hydrogens * 10 +
           static_cast<int>(atom.chirality);
  };
  std::vector<std::vector<int>> bag;
  for (const Bond& bond : molecule.bonds) {
    bag.push_back({std::min(code(bond.begin), code(bond.end)),
                   std::max(code(bond.begin), code(bond.end)), static_cast<int>(bond.type),
                   static_cast<int>(bond.stereo)});
  }
  std::ranges::sort(bag);
  return bag;
}

bool all_spellings_agree(const std::string& smiles) {
  const std::unique_ptr<RDKit::RWMol> molecule(RDKit::SmilesToMol(smiles));
  const auto expected = bag_of_bonds(parse_molecule(smiles).molecule);
  for (Index seed = 0; seed < 8; ++seed) {
    const std::vector<Index> order = random_permutation(RandomKey(seed), molecule->getNumAtoms());
    const std::unique_ptr<RDKit::ROMol> shuffled(
        RDKit::MolOps::renumberAtoms(*molecule, {order.begin(), order.end()}));
    const std::string spelling =
        RDKit::MolToSmiles(*shuffled, /*doIsomericSmiles=*/true,
                           /*doKekule=*/false, /*rootedAtAtom=*/-1, /*canonical=*/false);
    if (bag_of_bonds(parse_molecule(spelling).molecule) != expected) return false;
  }
  return true;
}

TEST(Features, DoNotDependOnTheSpelling) {
  Smiles smiles = varied_smiles();
  smiles.insert(smiles.end(),
                {"O[C@H]1[C@H](O)[C@@H](O)[C@H](O)[C@@H](O)[C@@H]1O", "CC[C@]1(C)C[C@@](O)(N)C1",
                 "N[C@H]1C2CC3CC1C[C@@](O)(C3)C2", "CN1[C@H]2CC[C@@H]1C[C@H](O)C2",
                 "C/C=C/[C@H]1CC[C@@H](CC1)[C@H]1CC[C@H](CC1)c1ccc(F)cc1"});
  EXPECT_THAT(those_failing(smiles, all_spellings_agree), testing::IsEmpty());
}

}  // namespace
}  // namespace molweave
