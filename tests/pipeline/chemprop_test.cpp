#include "molweave/io/detail/files.h"
#include "molweave/io/detail/pickle.h"
#include "molweave/molweave.h"
#include "support/files.h"
#include "support/molecules.h"
#include "support/tensors.h"

namespace molweave {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

std::filesystem::path stored(const std::string& name) { return fixture("chemprop/" + name); }

// After the molecules, a row has Chemprop's numbers; or a class, and then a cell of probabilities.
void expect_chemprops_predictions(const Model& model, const std::filesystem::path& expected) {
  const Rows rows = read_rows(expected);
  const Predictor predictor(model);
  ASSERT_GT(rows.size(), 5U);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const auto first_number = rows[i].begin() + model.molecules_per_row();
    const Prediction ours = predictor.predict(std::vector(rows[i].begin(), first_number)).front();
    std::vector<float> theirs;
    for (auto cell = first_number; cell != rows[i].end(); ++cell) {
      if (cell->find(',') != std::string::npos) theirs.clear();
      std::istringstream numbers(*cell);
      for (std::string number; std::getline(numbers, number, ',');)
        theirs.push_back(std::stof(number));
    }
    EXPECT_THAT(tensor<float>(ours.values), TensorNear(tensor<float>(theirs), 2e-5))
        << rows[i][0] << ours.error;
  }
}

class ChempropModel : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(, ChempropModel,
                         testing::Values("atom_messages", "many_options", "mean_variance",
                                         "multiclass", "multitask_classification", "two_components",
                                         "v1_features", "variant_prelu", "variant_gelu",
                                         "variant_dirichlet", "variant_classes", "variant_shared",
                                         "variant_slopes"));

TEST_P(ChempropModel, PredictsAsChempropDoesAlsoOnceImported) {
  const Scratch scratch;
  const Model model = Model::load(stored(GetParam() + ".pt"));
  expect_chemprops_predictions(model, stored(GetParam() + ".expected.csv"));
  model.save(scratch / "imported.mw");
  expect_chemprops_predictions(Model::load(scratch / "imported.mw"),
                               stored(GetParam() + ".expected.csv"));
}

TEST(Chemprop, FullSizeModelsOfBothVersionsPredictAsChempropDoes) {
  const auto folder = shared_file("chemprop");
  if (!folder) GTEST_SKIP() << "MOLWEAVE_SHARED is not set";
  for (const std::string name : {"default", "version1"}) {
    expect_chemprops_predictions(Model::load(*folder / (name + ".pt")),
                                 *folder / (name + ".expected.csv"));
  }
}

TEST(Chemprop, HydrogensComeFromFlagsOrFromTheTrainingsConfig) {
  expect_chemprops_predictions(Model::load(stored("variant_keep_h.pt"), {Hydrogens::kKept, true}),
                               stored("variant_keep_h.expected.csv"));
  const Model checkpoint = Model::load(stored("variant_add_h.ckpt"), {Hydrogens::kAdded});
  expect_chemprops_predictions(checkpoint, stored("variant_add_h.expected.csv"));
  EXPECT_EQ(checkpoint.targets().at(1).name, "target_1");
  EXPECT_THAT(Model::load(stored("variant_add_h.pt")).warnings(),
              testing::ElementsAre(HasSubstr("do not record --add-h")));

  const Scratch run;
  run.write("config.toml", "data-path = x.csv\nkeep-h = false\nadd-h = true\n");
  std::filesystem::create_directory(run / "model_0");
  std::filesystem::copy(stored("variant_add_h.pt"), run / "model_0/best.pt");
  Model::load(run / "model_0/best.pt").save(run / "imported.mw");
  expect_chemprops_predictions(Model::load(run / "imported.mw"),
                               stored("variant_add_h.expected.csv"));
  EXPECT_FAILS(Model::load(run / "imported.mw", {Hydrogens::kAdded}), InvalidArgument,
               "only Chemprop's files");
}

TEST(Chemprop, AnEnsembleAveragesModelsOfDifferentScales) {
  const std::vector models = {Model::load(stored("variant_add_h.pt")),
                              Model::load(stored("variant_keep_h.pt"))};
  const auto predicted = [](const Model& model) {
    return tensor<float>(Predictor(model).predict_one("CCO").values);
  };
  EXPECT_THAT(predicted(Model::ensemble(models)),
              TensorNear((predicted(models[0]) + predicted(models[1])) / 2, 1e-6));
  EXPECT_FAILS(Model::ensemble(std::vector{models[0], Model::load(stored("variant_gelu.pt"))}),
               Error, "make no ensemble");
}

TEST(Chemprop, WhatIsNotCoveredIsRefusedByName) {
  EXPECT_FAILS(Model::load(stored("variant_spectral.pt")), FileError, "the head \"SpectralFFN\"");
  EXPECT_FAILS(Model::load(stored("variant_attentive.pt")), FileError,
               "the pooling \"AttentiveAggregation\"");
  EXPECT_FAILS(Model::load(stored("variant_descriptors.pt")), FileError,
               "extra molecule descriptors");
  EXPECT_FAILS(Model::load(stored("variant_encoder.pt")), FileError, "--checkpoint");
}

// Some bytes of a zip archive, such as its padding, mean nothing.
TEST(Chemprop, ADamagedFileIsRefusedOrPredictsTheSame) {
  const Scratch scratch;
  const std::string bytes = detail::read_file(stored("variant_prelu.pt"));
  const auto predicted = [&](std::string_view file) {
    return Predictor(Model::load(scratch.write("m.pt", file))).predict_one("CCO").values;
  };
  const std::vector<float> expected = predicted(bytes);
  for (std::size_t place = 0; place < bytes.size(); place += 97) {
    EXPECT_FAILS(predicted(bytes.substr(0, place)), FileError, "m.pt: ");
    std::string damaged = bytes;
    damaged[place] = static_cast<char>(damaged[place] ^ (1 << place % 8));
    try {
      EXPECT_EQ(predicted(damaged), expected) << place;
    } catch (const FileError& error) {
      EXPECT_THAT(error.what(), HasSubstr("m.pt: "));
    }
  }
}

TEST(Pickle, KeepsACallAsDataAndRefusesWhatIsBroken) {
  const Scratch scratch;
  const std::string command = "touch " + (scratch / "ran").string();
  const std::string bytes =
      "\x80\x02"
      "cos\nsystem\n\x8c"s +
      static_cast<char>(command.size()) + command + "\x85R.";
  std::string_view rest = bytes;
  const detail::Pickle call(rest);
  EXPECT_EQ(call.root().text, "os.system");
  EXPECT_EQ(call.root().item(0).text, command);
  EXPECT_THAT(scratch.names(), testing::IsEmpty());
  for (std::string_view broken :
       {".", "N", "t.", "h\x01.", "X\xff\xff\xff\x7f.", "}Ns.", "N(a\x85t.", "cos"}) {
    EXPECT_FAILS(detail::Pickle(broken).root(), FileError, "damaged or cut short");
  }
}

TEST(FineTuning, StartsFromAModelOrFromABareEncoder) {
  const Scratch scratch;
  TrainOptions options;
  options.schedule = {.epochs = 1, .initial_rate = 1e-12, .peak_rate = 1e-12, .final_rate = 1e-12};
  const auto barely_trained = [&](const char* checkpoint, std::string_view table) {
    options.checkpoint = stored(checkpoint);
    return Predictor(train(scratch.write("data.csv", table), options).model);
  };
  const Predictor original(Model::load(stored("variant_add_h.pt")));
  const std::vector<Molecule> molecules =
      parse_molecules(std::vector<std::string>{"C[C@H](N)O"}, original.parse_options());

  options.target_columns = {"a", "b"};
  EXPECT_THAT(tensor<float>(barely_trained("variant_add_h.pt", "smiles,a,b\nC,1.5,2.5\nN,3,9\n")
                                .predict_molecules(molecules)
                                .at(0)
                                .values),
              TensorNear(tensor<float>(original.predict_molecules(molecules).at(0).values), 1e-6));
  // The encoder pools by the mean of 4 atoms, and the model by their sum over 3.
  options.target_columns = {"size"};
  EXPECT_THAT(
      tensor<float>(
          barely_trained("variant_encoder.pt", toy_table()).fingerprint(molecules).at(0).values),
      TensorNear(0.75 * tensor<float>(original.fingerprint(molecules).at(0).values), 1e-6));

  options.schedule = {.epochs = 40, .batch_size = 16, .peak_rate = 0.02};
  options.checkpoint = stored("many_options.pt");
  EXPECT_GT(train(scratch / "data.csv", options).test.mean.r2, 0.8);
}

}  // namespace
}  // namespace molweave
