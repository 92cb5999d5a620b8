#include <regex>

#include "molweave/io/detail/files.h"
#include "molweave/molweave.h"
#include "support/files.h"
#include "support/molecules.h"
#include "support/tensors.h"

namespace molweave {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Training : public testing::Test {
 protected:
  Training() {
    options.network = {.width = 32, .readout = {.divisor = 10}, .head_width = 32};
    options.schedule = {.epochs = 2, .batch_size = 16, .peak_rate = 1e-2};
    options.input.on_message = [&](std::string_view text) { messages.emplace_back(text); };
  }

  TrainResult run(std::string_view table) {
    return train(scratch.write("data.csv", table), options);
  }

  std::string model_bytes(std::string_view table) {
    run(table).model.save(scratch / "model");
    return detail::read_file(scratch / "model");
  }

  void use_toy_targets() {
    options.target_columns = {"size", "has_n", "halogen"};
    options.splits_column = "set";
  }

  // The target of a table whose second column cycles through `labels`.
  Target detected(const std::vector<std::string>& labels) {
    std::string table = "smiles;y\n";
    for (std::size_t row = 0; row < 12; ++row) {
      table += std::string(row + 1, 'C') + ";" + labels[row % labels.size()] + "\n";
    }
    options.split = {.validation = 0, .test = 0};
    return run(table).model.targets().front();
  }

  Scratch scratch;
  TrainOptions options;
  std::vector<std::string> messages;
};

TEST_F(Training, LearnsEveryKindOfTargetAtOnceDespiteMissingLabels) {
  use_toy_targets();
  options.schedule.epochs = 60;
  const TrainResult result =
      run(std::regex_replace(toy_table(), std::regex(",150,[01],"), ",NA,,"));
  ASSERT_EQ(result.test.tasks.size(), 3U);
  EXPECT_LT(result.test.tasks[0].metrics.rmse.value(), 7);  // The labels' spread is 35.
  EXPECT_GT(result.test.tasks[1].metrics.auc.value(), 0.95);
  EXPECT_GT(result.test.tasks[2].metrics.accuracy.value(), 0.95);
  EXPECT_LT(result.test.tasks[0].count, result.rows.test);
  EXPECT_EQ(result.test.tasks[2].count, result.rows.test);
}

TEST_F(Training, GivesTheSameFileAtAnyThreadCountAndAnotherForAnotherSeed) {
  options.target_columns = {"size"};
  options.network = {};
  options.schedule.batch_size = 128;
  for (const double dropout : {0.0, 0.2}) {
    options.network.dropout = dropout;
    std::vector<std::string> files;
    for (const int threads : {1, 2, 5})
      with_threads(threads, [&] { files.push_back(model_bytes(toy_table())); });
    EXPECT_EQ(std::ranges::count(files, files.front()), 3);
  }
  const auto predicted = [&] {
    return Predictor(run(toy_table()).model).predict_one("CCO").values;
  };
  const std::vector<float> first = predicted();
  options.seed = 1;
  EXPECT_NE(predicted(), first);
}

TEST_F(Training, IsNotInfluencedByTestRows) {
  use_toy_targets();
  const std::string altered =
      std::regex_replace(toy_table(), std::regex(".*,test"), "BrCI,9999,1,bromo,test");
  EXPECT_TRUE(model_bytes(toy_table()) == model_bytes(altered));
  EXPECT_THAT(messages, Contains(HasSubstr("training saw none of their class")));
}

TEST_F(Training, KeepsTheEpochWithTheLowestValidationLoss) {
  options.target_columns = {"size"};
  options.splits_column = "set";
  options.schedule = {.epochs = 12, .batch_size = 16, .peak_rate = 1e-2, .final_rate = 0.3};
  std::map<Index, double> losses;
  options.on_progress = [&](const TrainProgress& now) {
    losses[now.epoch] = now.validation_loss.value_or(0);
  };
  const TrainResult result = run(toy_table());
  const auto [epoch, loss] =
      *std::ranges::min_element(losses, {}, [](auto entry) { return entry.second; });
  ASSERT_LT(epoch, 12);
  EXPECT_THAT(result.best_epochs, ElementsAre(epoch));
  EXPECT_NEAR(result.validation.mean.rmse.value() / result.model.targets()[0].scale,
              std::sqrt(loss), 1e-4);
}

TEST_F(Training, OnAllRowsReportsTheHeldOutScore) {
  use_toy_targets();
  options.ensemble_size = 2;
  const TrainResult held_out = run(toy_table());
  options.train_on_all = true;
  double fraction = 0;
  options.on_progress = [&](const TrainProgress& now) {
    EXPECT_GT(now.fraction, std::exchange(fraction, now.fraction));
  };
  const TrainResult all = run(toy_table());
  EXPECT_EQ(fraction, 1);
  EXPECT_EQ(all.test.mean.rmse, held_out.test.mean.rmse);
  EXPECT_THAT(all.model.describe(), HasSubstr("\"rows\": \"288\""));
  EXPECT_THAT(all.model.describe(), HasSubstr("\"members\": 2"));
}

TEST_F(Training, DetectsTheTaskType) {
  EXPECT_EQ(detected({"0", "1.0", ""}).type, TaskType::kClassification);
  EXPECT_EQ(detected({"0", "1", "2"}).type, TaskType::kRegression);
  EXPECT_THAT(detected({"low", "high", "n.d.", "none", "LOW"}).classes,
              ElementsAre("high", "low", "none"));
  const Target scaled = detected({"1,5", "5,5"});
  EXPECT_DOUBLE_EQ(scaled.mean, 3.5);
  EXPECT_DOUBLE_EQ(scaled.scale, 2);
  EXPECT_EQ(detected({"\u22127"}).mean, -7);
  EXPECT_THAT(messages, Contains(HasSubstr("every training label is -7")));
  options.task_type = TaskType::kMulticlass;
  EXPECT_THAT(detected({"10", "2", "2.0"}).classes, ElementsAre("2", "10"));
}

TEST_F(Training, NamesThePlaceOfABadLabel) {
  EXPECT_FAILS(detected({"1", "2", "~5"}), FileError,
               "data.csv:4: column \"y\": \"~5\" is not a number");
  EXPECT_FAILS(detected({"1,5", "2.5"}), FileError,
               "data.csv:3: column \"y\": \"2.5\" has a decimal point");
  EXPECT_FAILS(detected({"1,234", "2"}), FileError, "thousands separator");
  EXPECT_FAILS(detected({">", ">64", "2"}), FileError, "\">\" is not a number");
  EXPECT_FAILS(detected({"inactive", "inactive", "1"}), FileError, "\"inactive\" is not a number");
  EXPECT_FAILS(run("smiles,y\nC,\"12,345\"\nN,\"23,456\"\nO,\"1,20\"\n"), FileError,
               "thousands separator");
  EXPECT_FAILS(detected({"1e300", "2"}), FileError, "too large");
  options.task_type = TaskType::kClassification;
  EXPECT_FAILS(detected({"0", "2", "1"}), FileError,
               "data.csv:3: column \"y\": \"2\" is not 0 or 1");
}

TEST_F(Training, NeverGuessesAmongTargets) {
  EXPECT_FAILS(
      run(toy_table()), FileError,
      "3 columns could be targets: \"size\", \"has_n\", \"halogen\"; choose with --target-columns");
  EXPECT_FAILS(run("smiles,name\nC,methane\n"), FileError, "no column holds numbers");
  EXPECT_FAILS(run("id,smiles\n1,C\n2,N\n3,O\n"), FileError, "no column holds numbers");
  EXPECT_FAILS(run("id,smiles,y\n1,C,2 nM\n2,N,3 nM\n"), FileError, "\"2 nM\" is not a number");
  options.target_columns = {"SIZE"};
  EXPECT_EQ(run(toy_table()).model.targets().front().name, "size");
  options.target_columns = {"mass"};
  EXPECT_FAILS(run(toy_table()), FileError,
               "no column is named \"mass\"; the columns are \"smiles\", \"size\"");
}

TEST_F(Training, ReportsAndLeavesOutBadRows) {
  const TrainResult result = run("smiles,y\nCC,1.5\nC1CC,oops\nCCC\nCCCC,2,5\nCO,3\n");
  EXPECT_EQ(result.rows.train, 2);
  EXPECT_EQ(result.rows.failed, 2);
  EXPECT_EQ(result.rows.unlabelled, 1);
  EXPECT_THAT(
      messages,
      Contains(HasSubstr("data.csv:3: column \"smiles\": cannot parse \"C1CC\": unclosed ring")));
  EXPECT_THAT(messages, Contains(HasSubstr("3 cells for 2 columns")));
  EXPECT_THAT(messages, Contains(HasSubstr("data.csv:4: warning: too few cells")));
  EXPECT_EQ(result.test.tasks.front().note, "not scored: no labels");
}

TEST_F(Training, RejectsTablesWithNothingToLearn) {
  EXPECT_FAILS(run(""), FileError, "the file is empty");
  EXPECT_FAILS(run("smiles,y\n"), FileError, "no row holds a molecule");
  EXPECT_FAILS(run("name,y\nwater,1\n"), FileError, "no column holds SMILES");
  options.splits_column = "set";
  EXPECT_FAILS(run("smiles,y,set\nC,1,test\n"), FileError, "no labelled rows are left");
  EXPECT_FAILS(run("smiles,y,set\nC,1,tset\n"), FileError,
               "data.csv:2: column \"set\": \"tset\" is not train");
  options.target_columns = {"y", "z"};
  EXPECT_FAILS(run("smiles,y,z,set\nC,1,,train\n"), FileError, "column \"z\" has no labels");
}

TEST_F(Training, RejectsBadOptionsAndStopsWhenItDiverges) {
  use_toy_targets();
  options.schedule.peak_rate = 1e20;
  EXPECT_FAILS(run(toy_table()), Error, "training diverged in epoch 1");
  options.schedule.epochs = -1;
  EXPECT_FAILS(run(toy_table()), InvalidArgument, "number of epochs is -1");
  options.network.depth = 0;
  EXPECT_FAILS(run(toy_table()), InvalidArgument, "depth is 0");
}

}  // namespace
}  // namespace molweave
