#include <set>

#include "molweave/chem/features.h"
#include "molweave/chem/parse.h"
#include "molweave/chem/split.h"
#include "support/molecules.h"
#include "support/tensors.h"

namespace molweave {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Smiles = std::vector<std::string>;

std::vector<Index> nonzero(const Tensor& features, Index row) {
  const std::vector<double> values = to_doubles(slice(features, 0, row, row + 1));
  std::vector<Index> slots;
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (values[i] != 0) slots.push_back(i);
  }
  return slots;
}

GraphBatch graph_of(const Smiles& smiles) { return make_batch(parse_molecules(smiles)); }

std::vector<Chirality> centres(const std::string& smiles) {
  std::vector<Chirality> labels;
  for (const Atom& atom : parse_molecule(smiles).molecule.atoms) {
    if (atom.chirality != Chirality::kNone) labels.push_back(atom.chirality);
  }
  return labels;
}

TEST(Features, OfEthanolAreChemprops) {
  const GraphBatch graph = graph_of({"CCO"});
  EXPECT_THAT(nonzero(graph.atom_features(), 0), ElementsAre(5, 42, 49, 51, 59, 66, 71));
  EXPECT_THAT(nonzero(graph.atom_features(), 1), ElementsAre(5, 42, 49, 51, 58, 66, 71));
  EXPECT_THAT(nonzero(graph.atom_features(), 2), ElementsAre(7, 40, 49, 51, 57, 66, 71));
  EXPECT_NEAR(to_doubles(graph.atom_features())[71], 0.12011, 1e-7);
  EXPECT_THAT(nonzero(graph.edge_features(), 3), ElementsAre(1, 7));
}

TEST(Features, CoverChargesRingsStereoAndRareAtoms) {
  EXPECT_THAT(nonzero(graph_of({"c1cc[nH+]cc1"}).atom_features(), 3),
              ElementsAre(6, 41, 47, 51, 57, 64, 70, 71));
  EXPECT_THAT(nonzero(graph_of({"c1ccccc1"}).edge_features(), 0), ElementsAre(4, 5, 6, 7));
  EXPECT_THAT(nonzero(graph_of({"C/C=C/C"}).edge_features(), 2), ElementsAre(2, 10));
  EXPECT_THAT(nonzero(graph_of({"C/C=C\\C"}).edge_features(), 2), ElementsAre(2, 9));
  EXPECT_THAT(nonzero(graph_of({"C~C"}).edge_features(), 0), ElementsAre(7));
  EXPECT_THAT(nonzero(graph_of({"[I-]"}).atom_features(), 0), testing::IsSupersetOf({36, 45}));
  EXPECT_THAT(nonzero(graph_of({"[U+3]"}).atom_features(), 0), testing::IsSupersetOf({37, 50}));
  EXPECT_NEAR(to_doubles(graph_of({"C[13CH3]"}).atom_features()).back(), 0.13003, 1e-5);
}

TEST(Features, BatchMoleculesWithoutBonds) {
  const std::vector<Molecule> molecules = parse_molecules(Smiles{"O", "[Na+].[Cl-]", "CC"});
  const GraphBatch graph = make_batch(molecules, std::vector<Index>{1, 2, 0});
  EXPECT_THAT(tensor(graph.atom_split().ids()), TensorEq(tensor<Id>({0, 0, 1, 1, 2})));
  EXPECT_THAT(tensor(graph.edge_source().ids()), TensorEq(tensor<Id>({2, 3})));
  EXPECT_EQ(make_batch({}).atom_features().shape(), (Shape{0, kAtomFeatures}));
  EXPECT_FAILS(make_batch(molecules, std::vector<Index>{3}), RangeError, "row 3");
  const Molecule broken{.atoms = {Atom()}, .bonds = {{.begin = 0, .end = 1}}};
  EXPECT_FAILS(make_batch({&broken, 1}), RangeError, "a bond to atom 1");
}

TEST(Chirality, IsTheCipLabel) {
  EXPECT_THAT(centres("C[C@H](N)C(=O)O"), ElementsAre(Chirality::kS));
  EXPECT_THAT(centres("N[C@@H](C)C(=O)O"), ElementsAre(Chirality::kS));
  EXPECT_THAT(centres("C[C@@H](N)C(=O)O"), ElementsAre(Chirality::kR));
  EXPECT_THAT(centres("C[C@H](C)O"), testing::IsEmpty());
}

TEST(Chirality, IgnoresAtomMaps) {
  EXPECT_EQ(parse_molecule("[CH3][C@H]([CH2:9]C)CCC").molecule,
            parse_molecule("C[C@H](CC)CCC").molecule);
}

TEST(Chirality, TellsCisRingsFromTrans) {
  EXPECT_THAT(centres("C[C@H]1CC[C@@H](C)CC1"),
              ElementsAre(Chirality::kPseudoS, Chirality::kPseudoS));
  EXPECT_THAT(centres("C[C@H]1CC[C@H](C)CC1"),
              ElementsAre(Chirality::kPseudoR, Chirality::kPseudoR));
}

// Given the whole of this molecule, RDKit's full CIP rules would run for years.
TEST(Chirality, LabelsALongChainOfCisAndTransRings) {
  std::string smiles = "C";
  std::vector<Chirality> expected;
  for (int ring = 0; ring < 24; ++ring) {
    smiles += ring % 3 == 0 ? "[C@H]1CC[C@@H](CC1)" : "[C@H]1CC[C@H](CC1)";
    expected.insert(expected.end(), 2, ring % 3 == 0 ? Chirality::kPseudoR : Chirality::kPseudoS);
  }
  EXPECT_EQ(centres(smiles + "O"), expected);
}

TEST(ParseSmiles, SaysWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "no SMILES"},
      {"C1CC", "unclosed ring"},
      {"CC(C", "unclosed parenthesis"},
      {"CC)C", "unmatched ')' at character 3"},
      {"C[NH", "unclosed bracket"},
      {"nan", "unexpected 'a' at character 2"},
      {"[Xx]", "invalid SMILES syntax"},
      {"CC O", "a space"},
      {"CC\u2013O", "character 3 is not plain ASCII"},
      {std::string("CC\0O", 4), "not plain ASCII"},
      {"[Fe+300]", "impossible charge"},
      {"C(C)(C)(C)(C)C", "valence"},
      {"c1cccc1", "kekulize"},
      {"CC |bad|", "CXSMILES"}};
  for (const auto& [smiles, cause] : cases)
    EXPECT_THAT(parse_molecule(smiles).error, HasSubstr(cause)) << smiles;
  EXPECT_FAILS(parse_molecules(Smiles{"C", "C1"}), InvalidArgument,
               "texts[1] = \"C1\": unclosed ring");
}

TEST(ParseSmiles, KeepsToItsLimits) {
  EXPECT_EQ(parse_molecule("C1" + std::string(60'000, 'C') + "1").error,
            "60001 atoms, over the limit of 2000");
  EXPECT_EQ(parse_molecule("CCCC", {.limits = {.smiles_bytes = 3}}).error,
            "4 characters, over the limit of 3");
  EXPECT_EQ(parse_molecule("C1CC1.C1CC1", {.limits = {.rings = 1}}).error,
            "2 rings, over the limit of 1");
  EXPECT_EQ(parse_molecule("C.C.C", {.limits = {.fragments = 2}}).error,
            "3 fragments, over the limit of 2");
  EXPECT_TRUE(parse_molecule("C1.C1", {.limits = {.rings = 0, .fragments = 1}}).ok());
}

TEST(ParseSmiles, SurvivesMangledInput) {
  constexpr std::string_view kLetters = "CNOcn()[]=#123%@/\\+-:.H* |";
  Index parsed = 0;
  for (Index seed = 0; seed < 3000; ++seed) {
    std::string smiles = varied_smiles()[seed % varied_smiles().size()];
    for (const Id place : random_ids(1 + seed % 2, std::ssize(smiles), seed)) {
      smiles[place] = kLetters[RandomKey(seed).below(kLetters.size(), place)];
    }
    const ParsedMolecule result = parse_molecule(smiles);
    EXPECT_EQ(result.ok(), !result.molecule.atoms.empty()) << smiles;
    parsed += result.ok() ? 1 : 0;
  }
  EXPECT_GT(parsed, 100);
}

// Which set each molecule is in: 0, 1 or 2.
std::vector<int> sets_of(const Smiles& smiles, const SplitOptions& options, Index seed) {
  const Split split = split_molecules(std::vector<std::string_view>(smiles.begin(), smiles.end()),
                                      options, RandomKey(seed));
  std::vector<int> sets(smiles.size(), -1);
  for (const Index i : split.train) sets[i] = 0;
  for (const Index i : split.validation) sets[i] = 1;
  for (const Index i : split.test) sets[i] = 2;
  return sets;
}

// `group` joins enough chains to be split. It must stay together, and must get about.
void expect_one_group(const Smiles& group, SplitMethod method) {
  Smiles smiles = group;
  for (std::size_t length = 1; length <= 40; ++length)
    smiles.push_back("S" + std::string(length, 'C'));
  std::set<int> visited;
  for (Index seed = 0; seed < 20; ++seed) {
    const std::vector<int> sets = sets_of(smiles, {method, 0.3, 0.3}, seed);
    EXPECT_THAT(std::vector(sets.begin(), sets.begin() + std::ssize(group)),
                testing::Each(sets.front()));
    EXPECT_THAT(sets, testing::IsSupersetOf({0, 1, 2}));
    visited.insert(sets.front());
  }
  EXPECT_EQ(visited.size(), 3U);
}

TEST(Split, KeepsSpellingsOfOneMoleculeTogether) {
  expect_one_group({"Oc1ccccc1", "C1=CC=CC=C1O", "[OH:4]c1ccccc1", "[H]Oc1ccccc1"},
                   SplitMethod::kRandom);
}

TEST(Split, KeepsAScaffoldTogetherWhateverItsMapsAndStereo) {
  expect_one_group({"c1ccccc1C1CCNC1", "Cc1cc[cH:3]cc1[C@H]1CCNC1", "c1ccccc1[C@@]1(C)CCN(C)C1",
                    "c1ccccc1C1C[C@H](O)NC1"},
                   SplitMethod::kScaffold);
  expect_one_group({"C[C@H](N)O", "C[C@@H](N)O"}, SplitMethod::kScaffold);
}

TEST(Split, HasTheSizesAskedForAndIgnoresRowOrder) {
  Smiles smiles = chembl_smiles(200);
  std::vector<int> sets = sets_of(smiles, {.validation = 0.1, .test = 0.2}, 0);
  EXPECT_EQ(std::ranges::count(sets, 0), 140);
  EXPECT_EQ(std::ranges::count(sets, 2), 40);
  EXPECT_NE(sets_of(smiles, {.validation = 0.1, .test = 0.2}, 1), sets);
  std::ranges::reverse(smiles);
  std::ranges::reverse(sets);
  EXPECT_EQ(sets_of(smiles, {.validation = 0.1, .test = 0.2}, 0), sets);
}

TEST(Split, RejectsBadInput) {
  EXPECT_TRUE(sets_of({}, {}, 0).empty());
  EXPECT_FAILS(sets_of({"C"}, {.validation = 0.5, .test = 0.5}, 0), InvalidArgument,
               "training needs");
  EXPECT_FAILS(sets_of({"C", "C1"}, {}, 0), InvalidArgument, "smiles[1]");
}

}  // namespace
}  // namespace molweave
