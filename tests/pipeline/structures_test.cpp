// SD and XYZ files, conformers, pair features, and the arrays that featurize writes.
#include <fmt/format.h>
#include <zip.h>

#include <regex>

#include "molweave/io/detail/files.h"
#include "molweave/molweave.h"
#include "support/files.h"
#include "support/tensors.h"

namespace molweave {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr ParseOptions kXyzFrame{MoleculeFormat::kXyz, Representation::kGeometry};
constexpr ParseOptions kBlockIn3d{MoleculeFormat::kMolBlock, Representation::kGeometry};
constexpr ParseOptions kConformer{MoleculeFormat::kSmiles, Representation::kGeometry};

// Ethanol without its hydrogens.
std::string ethanol_block(std::string_view dimensions = "3D", std::string_view last_z = "0.9000") {
  return fmt::format(
      "ethanol\n     molweave       {}\n\n  3  2  0  0  0  0  0  0  0  0999 V2000\n"
      "    0.0000    0.0000    0.0000 C   0  0\n    1.3000    0.7000    0.0000 C   0  0\n"
      "    2.3000    0.2000{:>10} O   0  0\n  1  2  1  0\n  2  3  1  0\nM  END\n",
      dimensions, last_z);
}

std::string changed(const std::string& text, const char* pattern, const char* replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

TEST(Xyz, ReadsPlainAndExtendedFrames) {
  const Molecule plain = parse_molecule("2\n\nCL 0 0 0\n1\t+1.3e0 0 0.5\n\n", kXyzFrame).molecule;
  ASSERT_EQ(plain.atoms.size(), 2U);
  EXPECT_EQ(plain.atoms[0].element, 17);
  EXPECT_EQ(plain.positions[1], (Position{1.3F, 0, 0.5}));
  const char* extended =
      "2\r\nLattice=\"9 0 0 0 9 0 0 0 9\" pbc=\"F F F\" "
      "Properties=forces:R:3:pos:R:3:species:S:1\r\n"
      "9 9 9 0 0 0 Cl\r\n8 8 8 1.3 0 0.5 H";
  EXPECT_EQ(parse_molecule(extended, kXyzFrame).molecule, plain);
  EXPECT_TRUE(
      parse_molecule("3\nwater is truly flat\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0", kXyzFrame)
          .ok());
}

TEST(Xyz, SaysWhatIsWrong) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "not a number of atoms"},
           {"2\n\nC 0 0 0", "2 atoms are declared and 1 lines follow"},
           {"1\n\nC 0 0 0\nO 0 0 1.1", "1 atoms are declared and 2"},
           {"99999999999\n\n", "over the limit"},
           {"1\n\nXx 0 0 0", "\"Xx\" is not an element"},
           {"1\n\nC 0 0", "lacks"},
           {"1\n\nC 0 1,5 0", "\"1,5\" is not a number"},
           {"1\n\nC 0 nan 0", "not finite"},
           {"1\n\nC 0 1e300 0", "not finite"},
           {"2\n\nC 0 0 0\nO 0 0 0.11", "overlap"},
           {"1\nLattice=\"9 0 0 0 9 0 0 0 9\"\nC 0 0 0", "periodic"},
           {"1\nLattice = \"9 0 0 0 9 0 0 0 9\" pbc=[F, F, T]\nC 0 0 0", "periodic"},
           {"3\n\nO 0 0 0\nH 1.8 0 0.1\nH -0.45 1.75 0", "bohr"},
           {"5\n\nC 0 0 0\nH 1.1 0 0\nH -1.1 0 0\nH 0 1.1 0\nH 0 -1.1 0", "flat"},
           {"3\n\nO 0 0 0\nH 1.5 0 0\nH -0.75 1.3 0", "flat"}}) {
    EXPECT_THAT(parse_molecule(text, kXyzFrame).error, HasSubstr(cause)) << text;
  }
  EXPECT_EQ(parse_molecule("1\n\nC 0 0 0", {MoleculeFormat::kXyz}).error, "XYZ has no bonds");
}

TEST(MolBlock, ReadsAsItsSmilesAndGainsHydrogensIn3d) {
  const ParsedMolecule drawn =
      parse_molecule(ethanol_block("2D", "0.0000"), {MoleculeFormat::kMolBlock});
  EXPECT_EQ(drawn.smiles, "CCO");
  EXPECT_EQ(drawn.molecule, parse_molecule("CCO").molecule);
  const Molecule solid = parse_molecule(ethanol_block(), kBlockIn3d).molecule;
  ASSERT_EQ(solid.positions.size(), 9U);
  EXPECT_EQ(solid.positions[2], (Position{2.3F, 0.2F, 0.9F}));
}

TEST(MolBlock, SaysWhatIsWrong) {
  const std::string good = ethanol_block();
  const std::string v3000 =
      "\n\n\n  0  0  0     0  0            999 V3000\nM  V30 BEGIN CTAB\nM  V30 COUNTS 1 0 0 0 0\n"
      "M  V30 BEGIN ATOM\nM  V30 1 Ar 0 0 1 0\nM  V30 END ATOM\nM  V30 END CTAB\nM  END\n";
  EXPECT_EQ(parse_molecule(v3000, kBlockIn3d).error, "");
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {ethanol_block("2D", "0.0000"), "flat"},
           {ethanol_block("3D", "0.0000"), "flat"},
           {good + good, "two molecules"},
           {changed(good, "M  END", ""), "no \"M  END\""},
           {changed(good, "\\.", ","), "decimal commas"},
           {changed(v3000, "0 0 1 0", "0 nan 1 0"), "not finite"},
           {changed(v3000, "COUNTS 1", "COUNTS 2000000000"), "over the limit"},
           {"\n\n\n  0  0  0  0  0  0  0  0  0  0999 V2000\nM  END\n", "no atoms"}}) {
    EXPECT_THAT(parse_molecule(text, kBlockIn3d).error, HasSubstr(cause)) << text;
  }
}

TEST(Conformers, AreTheSameForEverySpellingAndKeepFragmentsApart) {
  const Molecule first = parse_molecule("C[C@H](N)C(=O)O", kConformer).molecule;
  EXPECT_EQ(first.positions.size(), 13U);
  EXPECT_EQ(parse_molecule("OC(=O)[C@@H](N)C", kConformer).molecule, first);
  const std::vector<Position> salt = parse_molecule("[Na+].[Cl-]", kConformer).molecule.positions;
  EXPECT_GT(std::abs(salt.at(0)[0] - salt.at(1)[0]), 10);
  EXPECT_THAT(parse_molecule("[C@H]12CC[C@H](C1)C2", kConformer).error +
                  parse_molecule("[C@H]12CC[C@@H](C1)C2", kConformer).error +
                  parse_molecule("O[C@]12CC[C@](N)(C1)OC2", kConformer).error +
                  parse_molecule("O[C@]12CC[C@@](N)(C1)OC2", kConformer).error,
              HasSubstr("no conformer was found"));
  EXPECT_THAT(parse_molecule(std::string(201, 'C'), kConformer).error,
              HasSubstr("201 atoms for a conformer"));
  EXPECT_THAT(parse_molecule("*C", kConformer).error, HasSubstr("of no element"));
}

GraphBatch paired(const std::string& smiles, Index max_distance) {
  const Molecule molecule =
      parse_molecule(smiles, {.representation = Representation::kPairs}).molecule;
  return make_batch({&molecule, 1}, {Representation::kPairs, max_distance});
}

// Those that are not 0.
std::vector<double> features_of_pair(const GraphBatch& graph, Id a, Id b) {
  for (Index pair = 0; pair < graph.pairs().size(); ++pair) {
    if (graph.pairs().pair_split().ids()[pair] != a || graph.pairs().partner().ids()[pair] != b)
      continue;
    return to_doubles(where(cast(
        reshape(slice(graph.pair_features(), 0, pair, pair + 1), {kPairFeatures}), DType::kBool)));
  }
  return {};
}

TEST(PairFeatures, TellBondRingAndDistance) {
  const GraphBatch graph = paired("C1CCC1C=O.O", 0);
  EXPECT_EQ(graph.pairs().size(), 49);
  EXPECT_THAT(features_of_pair(graph, 0, 0), ElementsAre(5, 6));
  EXPECT_THAT(features_of_pair(graph, 0, 1), ElementsAre(0, 5, 7));
  EXPECT_THAT(features_of_pair(graph, 0, 2), ElementsAre(5, 8));
  EXPECT_THAT(features_of_pair(graph, 5, 4), ElementsAre(1, 7));
  EXPECT_THAT(features_of_pair(graph, 1, 5), ElementsAre(10));
  EXPECT_THAT(features_of_pair(graph, 1, 6), ElementsAre(15));
  EXPECT_THAT(features_of_pair(paired(std::string(12, 'C'), 0), 0, 11), ElementsAre(14));
  EXPECT_EQ(paired("CCCCC.O", 2).pairs().size(), 6 + 2 * (4 + 3));
  EXPECT_FAILS(make_batch(parse_molecules(std::vector<std::string>{"C"}), {Representation::kPairs}),
               InvalidArgument, "not parsed for");
}

TEST(PairFeatures, MarkChargesThatGasteigersMethodLacks) {
  const auto charges = [](const char* smiles) {
    return slice(paired(smiles, 0).atom_features(), 1, kAtomFeatures, kAtomFeatures + 2);
  };
  EXPECT_THAT(charges("CO"), TensorNear(tensor<float>({0.0319F, 0, -0.3996F, 0}, {2, 2}), 1e-3));
  EXPECT_THAT(charges("C[Se]C"), TensorEq(tensor<float>({0, 1, 0, 1, 0, 1}, {3, 2})));
}

class Structures : public testing::Test {
 protected:
  Rows predicted(const Predictor& predictor, const std::string& name,
                 const std::string& text) const {
    predict_file(predictor, scratch.write(name, text), scratch / "out.csv");
    return read_rows(scratch / "out.csv");
  }

  // The header of an array in "out.npz", and its values.
  template <class T>
  std::pair<std::string, std::vector<T>> array(const std::string& name) const {
    const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
        zip_open((scratch / "out.npz").c_str(), ZIP_RDONLY, nullptr), zip_discard);
    zip_file_t* file = zip_fopen(archive.get(), (name + ".npy").c_str(), 0);
    if (file == nullptr) throw std::runtime_error("no array " + name);
    std::string bytes(1 << 16, '\0');
    bytes.resize(zip_fread(file, bytes.data(), bytes.size()));
    zip_fclose(file);
    const std::size_t start = 10 + static_cast<unsigned char>(bytes.at(8));
    std::vector<T> values((bytes.size() - start) / sizeof(T));
    std::copy(bytes.begin() + start, bytes.end(), reinterpret_cast<char*>(values.data()));
    return {bytes.substr(10, start - 10), values};
  }

  Scratch scratch;
  const Predictor graph_model{Model::load(fixture("models_v1/gin.mw"))};
  const Predictor solid_model{Model::load(fixture("models_v1/schnet.mw"))};
};

TEST_F(Structures, SdFieldsBecomeColumnsWhereverTheyFirstAppear) {
  std::string file = ethanol_block() + ">  <IC50>  (1)\n>1000\n\n> note\ntwo\nlines\n\n$$$$\n\n";
  for (int record = 0; record < 1100; ++record) file += ethanol_block() + "$$$$\n";
  const Rows rows =
      predicted(graph_model, "no_extension", file + ethanol_block() + "> <late>\n007\n$$$$\n\n\n");
  ASSERT_EQ(rows.size(), 1103U);
  EXPECT_THAT(rows[0], ElementsAre("name", "IC50", "note", "late", "smiles", "y_pred", "status"));
  EXPECT_THAT(rows[1], ElementsAre("ethanol", ">1000", "two\nlines", "", "CCO", testing::_, "ok"));
  EXPECT_EQ(rows[2].back(), "ok");
  EXPECT_THAT(rows.back(), ElementsAre("ethanol", "", "", "007", "CCO", rows[1][5], "ok"));
  EXPECT_THAT(predicted(graph_model, "run.sdf", ethanol_block() + "> <a>\n1\n\n" + ethanol_block())
                  .at(1)
                  .back(),
              HasSubstr("two molecules"));
}

TEST_F(Structures, ABrokenFrameCostsNoOther) {
  const std::string atoms = "C 0 0 0\nO 0 0.5 1\n";
  const Rows rows = predicted(solid_model, "frames.xyz",
                              "2\nid=a note=\"x \\\"y\\\"\" flag\n" + atoms + "3\nid = b\n" +
                                  atoms + "\n2\n17\n" + atoms + "1\nid=d\nXe 0 0 0\n");
  ASSERT_EQ(rows.size(), 5U);
  EXPECT_THAT(rows[0], ElementsAre("id", "note", "comment", "y_pred", "status"));
  EXPECT_THAT(rows[1], ElementsAre("a", "x \"y\"", "flag", rows[3][3], "ok"));
  EXPECT_THAT(rows[2],
              ElementsAre("b", "", "", "", "error: 3 atoms are declared and 2 lines follow"));
  EXPECT_EQ(rows[3][2], "17");
  EXPECT_EQ(rows[4].back(), "warning: no training molecule had Xe");
}

TEST_F(Structures, XyzServesAGraphModelOnlyThroughAFieldOfSmiles) {
  EXPECT_EQ(std::stof(predicted(graph_model, "a.xyz", "1\nsmiles=\"CCO\"\nC 0 0 0\n").at(1).at(1)),
            graph_model.predict_one("CCO").values.at(0));
  EXPECT_FAILS(predicted(graph_model, "b.xyz", "1\n\nC 0 0 0\n"), FileError,
               "b.xyz: XYZ has no bonds");
}

// In f32, energies of this size are multiples of 0.03.
TEST_F(Structures, ElementOffsetsAreFittedInDoublePrecision) {
  std::string frames;
  for (int code = 0; code < 36; ++code) {
    const int carbons = 1 + code % 6;
    const int oxygens = code / 6;
    frames += fmt::format("{}\nenergy={:.4f}\n", carbons + oxygens,
                          0.125 - 23749.001 * carbons - 47103.002 * oxygens);
    for (int atom = 0; atom < carbons + oxygens; ++atom) {
      frames += fmt::format("{} {} {} {}\n", atom < carbons ? "C" : "O", 1.4 * atom,
                            0.3 * (atom % 2), 0.2 * (atom % 3));
    }
  }
  TrainOptions options;
  options.use_model("dtnn");
  options.schedule.epochs = 1;
  const Target target = train(scratch.write("energies.xyz", frames), options).model.targets().at(0);
  EXPECT_NEAR(target.element_offsets.at(6), -23749.001, 1e-6);
  EXPECT_NEAR(target.element_offsets.at(8), -47103.002, 1e-6);
  EXPECT_NEAR(target.mean, 0.125, 1e-5);
  train(scratch / "energies.xyz", options).model.save(scratch / "first.mw");
  options.checkpoint = scratch / "first.mw";
  const Target tuned = train(scratch.write("carbon.xyz", "1\nenergy=-5.5\nC 0 0 0\n"), options)
                           .model.targets()
                           .at(0);
  EXPECT_EQ(tuned.element_offsets, target.element_offsets);
  options.split.method = SplitMethod::kScaffold;
  EXPECT_FAILS(train(scratch / "energies.xyz", options), InvalidArgument, "no scaffolds");
}

TEST_F(Structures, FeaturizeNumbersAtomsThroughTheFileAndKeepsFailedRows) {
  const auto input = scratch.write("in.smi", "CO\nC1C\nC=N\n");
  EXPECT_EQ(
      featurize_file(input, scratch / "out.npz", {.graphs = {Representation::kPairs}}).failed_rows,
      1);
  EXPECT_THAT(array<char>("ok").second, ElementsAre(1, 0, 1));
  EXPECT_THAT(array<Index>("atom_split").second, ElementsAre(0, 0, 2, 2));
  EXPECT_THAT(array<Index>("edges").second, ElementsAre(0, 1, 1, 0, 2, 3, 3, 2));
  EXPECT_THAT(array<Index>("pair_split").second, ElementsAre(0, 0, 1, 1, 2, 2, 3, 3));
  EXPECT_THAT(array<float>("atom_features").first,
              HasSubstr("{'descr': '<f4', 'fortran_order': False, 'shape': (4,80,)}"));

  featurize_file(scratch.write("none.csv", "smiles\n"), scratch / "out.npz");
  EXPECT_THAT(array<Index>("edges").first, HasSubstr("(0,2,)"));
  EXPECT_FAILS(featurize_file(input, scratch / "no" / "out.npz"), FileError, "cannot write");
}

TEST_F(Structures, MorganFingerprintsAreRdkits) {
  featurize_file(scratch.write("in.smi", "CCO\nc1ccccc1\n"), scratch / "out.npz",
                 {.morgan = MorganOptions{.counts = true}});
  std::map<Index, Id> hits;
  const std::vector<Id> counts = array<Id>("fingerprints").second;
  for (Index i = 0; i < std::ssize(counts); ++i) {
    if (counts[i] != 0) hits[i] = counts[i];
  }
  const std::map<Index, Id> expected = {{80, 1},         {222, 1},         {294, 1},
                                        {807, 1},        {1057, 1},        {1410, 1},
                                        {2048 + 389, 6}, {2048 + 1088, 6}, {2048 + 1873, 6}};
  EXPECT_EQ(hits, expected);
}

TEST_F(Structures, LearnedVectorsAreTheSameInBothFormats) {
  const auto input = scratch.write("in.smi", "C1\nCCO\n");
  fingerprint_file(graph_model, input, scratch / "out.npz");
  fingerprint_file(graph_model, input, scratch / "out.csv");
  const std::vector<float> values = array<float>("vectors").second;
  const Index size = graph_model.fingerprint_size();
  ASSERT_EQ(std::ssize(values), 2 * size);
  EXPECT_TRUE(std::isnan(values.front()));
  const Rows rows = read_rows(scratch / "out.csv");
  for (Index i = 0; i < size; ++i) EXPECT_EQ(std::stof(rows.at(2).at(1 + i)), values[size + i]);
}

}  // namespace
}  // namespace molweave
