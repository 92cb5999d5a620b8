// What every model must do, whatever its layers.
#include <fmt/format.h>

#include "model_access.h"
#include "molweave/io/detail/files.h"
#include "molweave/models/detail/pieces.h"
#include "molweave/molweave.h"
#include "support/files.h"
#include "support/molecules.h"
#include "support/networks.h"

namespace molweave {
namespace {

Molecule renumbered(const Molecule& molecule, RandomKey key) {
  const std::vector<Index> place = random_permutation(key, std::ssize(molecule.atoms));
  Molecule result = molecule;
  for (std::size_t atom = 0; atom < place.size(); ++atom) {
    result.atoms[place[atom]] = molecule.atoms[atom];
    if (!molecule.positions.empty()) result.positions[place[atom]] = molecule.positions[atom];
    if (!molecule.partial_charges.empty())
      result.partial_charges[place[atom]] = molecule.partial_charges[atom];
  }
  for (Bond& bond : result.bonds) {
    bond.begin = static_cast<Id>(place[bond.begin]);
    bond.end = static_cast<Id>(place[bond.end]);
  }
  std::ranges::reverse(result.bonds);
  for (std::vector<Id>& ring : result.rings) {
    for (Id& atom : ring) atom = static_cast<Id>(place[atom]);
  }
  return result;
}

Molecule moved(Molecule molecule, RandomKey key) {
  const Tensor rotation = orthogonal()(key, {3, 3});
  for (Position& position : molecule.positions) {
    const Tensor turned =
        matmul(view<float>(position, {1, 3}), rotation) + tensor<float>({7, -13, 2.5});
    std::ranges::copy(turned.values<float>(), position.begin());
  }
  return molecule;
}

Tensor values_in(const std::vector<Prediction>& predictions) {
  std::vector<float> values;
  for (const Prediction& prediction : predictions) {
    EXPECT_EQ(prediction.error, "");
    values.insert(values.end(), prediction.values.begin(), prediction.values.end());
  }
  return tensor<float>(values);
}

class EveryModel : public testing::TestWithParam<std::string_view> {
 protected:
  EveryModel() {
    options.use_model(GetParam());
    options.network.width = options.network.head_width = 16;
    options.network.readout.divisor = 10;
    options.schedule.epochs = 2;
    options.schedule.batch_size = 8;
    options.schedule.peak_rate = 1e-2;
    options.target_columns = {"ethers", "has_n"};
  }

  // Small molecules, so that conformers are quick. Ethers are not told by the formula alone.
  TrainResult trained() const {
    std::string table = "smiles,ethers,has_n\n";
    for (int code = 0; code < 81; ++code) {
      std::string smiles = "C";
      int ethers = 0;
      for (int rest = code, link = 0; link < 4; rest /= 3, ++link) {
        smiles += std::array{"", "OC", "C(O)"}[rest % 3];
        ethers += rest % 3 == 1 ? 1 : 0;
      }
      table += fmt::format("{}{},{},{}\n", smiles, code % 2 == 0 ? "C" : "CN", ethers, code % 2);
    }
    return train(scratch.write("data.csv", table), options);
  }

  static std::vector<Molecule> parsed(const std::vector<std::string>& smiles) {
    return parse_molecules(smiles, {.representation = representation_of(GetParam())});
  }

  static std::vector<Molecule> varied() {
    return parsed({"CC(=O)Oc1ccccc1C(=O)O", "CN1CCC[C@H]1c1cccnc1", "C1C2CC3CC1CC(C2)C3", "O",
                   "[Na+].[Cl-]", "C[Se]C", "C/C=C/CN"});
  }

  Scratch scratch;
  TrainOptions options;
};

INSTANTIATE_TEST_SUITE_P(, EveryModel, testing::ValuesIn(model_names()),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(EveryModel, HasGradientsThatMatchFiniteDifferencesUnderEveryReadout) {
  NetworkOptions& shape = options.network;
  shape.depth = 2;
  shape.head_width = 2;
  shape.width = shape.attention_heads = shape.attention_heads > 0 ? 2 : 0;
  shape.width += 2;
  if (shape.gaussians > 0) shape.gaussians = 4;
  // No two atoms are alike, so that no maximum is tied.
  const GraphBatch graph =
      make_batch(parsed({"CC(=O)N", "O=C1NO1", "[Ar]"}), detail::batch_options(shape));
  for (const Pooling pooling : {Pooling::kScaledSum, Pooling::kMax, Pooling::kAttention}) {
    shape.readout.pooling = pooling;
    Parameters parameters;
    const detail::Network network(Scope(parameters, RandomKey(5)),
                                  detail::architecture_for(shape, {{.name = "y"}}));
    for (ParameterId id = 0; id < parameters.size();
         ++id) {  // Biases of 0 would sit on ReLU's kink.
      parameters[id] = parameters[id] + 0.1 * noise(parameters[id].shape(), id, DType::kF32);
    }
    const detail::Network::Plan plan = network.plan(graph);
    EXPECT_TRUE(parameter_gradients_match(
        parameters, [&](const Context& context) { return network(context, plan); }));
  }
}

TEST_P(EveryModel, Learns) {
  options.network.width = options.network.head_width = 48;
  options.schedule.peak_rate = 3e-3;
  options.schedule.epochs = 60;
  options.split = {.validation = 0, .test = 0.2};
  const Scores scores = trained().test;
  EXPECT_GT(scores.mean.r2, 0.8);
  EXPECT_GT(scores.mean.auc, 0.95);
}

TEST_P(EveryModel, TrainsToTheSameFileOnAnyThreadsAndLoadsItWhole) {
  options.ensemble_size = 2;
  options.network.dropout = 0.1;
  options.network.readout.pooling = Pooling::kAttention;
  options.schedule.batch_size = 64;
  std::optional<Model> model;
  for (const int threads : {1, 3}) {
    with_threads(threads, [&] { model = trained().model; });
    model->save(scratch / std::to_string(threads));
  }
  EXPECT_TRUE(detail::read_file(scratch / "1") == detail::read_file(scratch / "3"));
  const Predictor loaded(Model::load(scratch / "1"));
  EXPECT_EQ(loaded.model().describe(), model->describe());
  EXPECT_THAT(values_in(loaded.predict_molecules(varied())),
              TensorEq(values_in(Predictor(*model).predict_molecules(varied()))));
  EXPECT_EQ(values_in(loaded.fingerprint(varied())).size(), 7 * loaded.fingerprint_size());
}

TEST_P(EveryModel, IgnoresAtomOrderPlaceAndBatchMates) {
  const Predictor predictor(trained().model);
  const std::vector<Molecule> molecules = varied();
  const Tensor expected = values_in(predictor.predict_molecules(molecules));
  std::vector<Prediction> alone;
  std::vector<Molecule> changed;
  for (const Molecule& molecule : molecules) {
    alone.push_back(predictor.predict_molecules({&molecule, 1}).front());
    changed.push_back(
        moved(renumbered(molecule, RandomKey(changed.size())), RandomKey(changed.size())));
  }
  EXPECT_THAT(values_in(alone), TensorEq(expected));
  // Sums change their order, and coordinates near 15 Å are rounded by 1e-6.
  const bool exact = GetParam() == "dmpnn" || GetParam() == "gin" || GetParam() == "gcn";
  EXPECT_THAT(values_in(predictor.predict_molecules(changed)),
              TensorNear(expected, exact ? 0 : 2e-5));
  EXPECT_THAT(predictor.predict_molecules(std::vector<Molecule>(1)).front().error,
              testing::HasSubstr("no atoms"));
}

TEST_P(EveryModel, PredictsSmallMoleculesAlikeBesideAPeptide) {
  std::string smiles = "N";
  for (int residue = 0; residue < 120; ++residue) smiles += "C(C)C(=O)N";
  const bool has_geometry = representation_of(GetParam()) == Representation::kGeometry;
  Molecule peptide = has_geometry ? parse_molecule(smiles).molecule : parsed({smiles}).front();
  for (float turn = 0; has_geometry && peptide.positions.size() < peptide.atoms.size(); ++turn) {
    peptide.positions.push_back({2 * std::cos(turn), 2 * std::sin(turn), 0.4F * turn});
  }
  options.network.max_pair_distance = 0;
  const Predictor predictor(trained().model);
  std::vector<Molecule> molecules = varied();
  const Tensor expected = values_in(predictor.predict_molecules(molecules));
  molecules.insert(molecules.begin() + 3, peptide);
  std::vector<Prediction> beside = predictor.predict_molecules(molecules);
  EXPECT_TRUE(beside[3].ok());
  beside.erase(beside.begin() + 3);
  EXPECT_THAT(values_in(beside), TensorEq(expected));
}

TEST_P(EveryModel, StillReadsAFileOfFormatVersion1) {
  const std::string name = fmt::format("models_v1/{}", GetParam());
  const Predictor predictor(Model::load(fixture(name + ".mw")));
  predict_file(predictor, fixture("models_v1/molecules.sdf"), scratch / "out.csv");
  const Rows actual = read_rows(scratch / "out.csv");
  const Rows expected = read_rows(fixture(name + ".expected.csv"));
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t row = 1; row < expected.size(); ++row) {
    EXPECT_NEAR(std::stod(actual[row].at(2)), std::stod(expected[row].at(2)),
                1e-4);  // Across instruction sets.
  }
}

TEST(Pieces, KeepALargeMoleculeApartAndCoverEveryRow) {
  NetworkOptions weave = default_recipe("weave").network;
  weave.max_pair_distance = 0;
  const auto bounds = [&](const std::vector<Index>& atoms) {
    return piece_bounds(weave, atoms, detail::Purpose::kTraining);
  };
  EXPECT_THAT(bounds({20, 20, 600, 600, 20, 20}), testing::ElementsAre(0, 2, 3, 4, 6));
  EXPECT_THAT(bounds({20, 20}), testing::ElementsAre(0, 2));
  EXPECT_THAT(bounds({}), testing::ElementsAre(0));
  EXPECT_FAILS(default_recipe("mpnn"), InvalidArgument, "only dmpnn, gin");
}

}  // namespace
}  // namespace molweave
