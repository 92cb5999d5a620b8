#include <nlohmann/json.hpp>

#include <thread>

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
using testing::StartsWith;

// The model has toy_table()'s three targets, in its order.
class Predicting : public testing::Test {
 protected:
  Predicting() {
    options.input.on_message = [&](std::string_view text) { messages.emplace_back(text); };
  }

  Rows run_on(const std::filesystem::path& input) {
    summary = predict_file(predictor, input, scratch / "out.csv", options);
    return read_rows(scratch / "out.csv");
  }

  Rows run(std::string_view table) { return run_on(scratch.write("in.csv", table)); }

  Predictor predictor{Model::load(fixture("model_v1.mw"))};
  Scratch scratch;
  StreamOptions options;
  StreamSummary summary;
  std::vector<std::string> messages;
};

std::vector<std::vector<float>> values_of(const std::vector<Prediction>& predictions) {
  std::vector<std::vector<float>> values(predictions.size());
  std::ranges::transform(predictions, values.begin(), &Prediction::values);
  return values;
}

std::vector<std::string> column_of(const Rows& rows, const std::string& name) {
  const auto column = std::ranges::find(rows.front(), name) - rows.front().begin();
  std::vector<std::string> cells;
  for (std::size_t row = 1; row < rows.size(); ++row) cells.push_back(rows[row].at(column));
  return cells;
}

TEST_F(Predicting, WritesTheDocumentedColumnsAndExactNumbers) {
  const Rows rows = run("id,smiles\n007,ClCCCN\n008,C1CC\n");
  EXPECT_THAT(rows[0], ElementsAre("id", "smiles", "size_pred", "has_n_pred", "halogen_pred",
                                   "halogen_prob_chloro", "halogen_prob_fluoro",
                                   "halogen_prob_none", "status"));
  const std::vector<float> values = predictor.predict_one("ClCCCN").values;
  EXPECT_EQ(std::stof(rows[1][2]), values[0]);
  EXPECT_EQ(std::stof(rows[1][7]), values[4]);
  EXPECT_NEAR(values[2] + values[3] + values[4], 1, 1e-6);
  EXPECT_EQ(rows[1][4], "chloro");
  EXPECT_THAT(rows[2], ElementsAre("008", "C1CC", "", "", "", "", "", "",
                                   "error: cannot parse \"C1CC\": unclosed ring"));
  EXPECT_EQ(summary.rows, 2);
  EXPECT_EQ(summary.failed_rows, 1);
}

TEST_F(Predicting, ReadsFilesAsChemistsSaveThem) {
  for (const auto& test : nlohmann::json::parse(detail::read_file(fixture("inputs/cases.json")))) {
    SCOPED_TRACE(test.dump());
    const Rows rows = run_on(fixture("inputs/" + test["file"].get<std::string>()));
    ASSERT_EQ(rows.size(), test["rows"].size() + 1);
    const std::vector<std::string> sizes = column_of(rows, "size_pred");
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (test["rows"][i].is_null()) {
        EXPECT_THAT(rows[i + 1].back(), StartsWith("error: "));
        EXPECT_EQ(sizes[i], "");
      } else {
        ASSERT_EQ(rows[i + 1].back(), "ok");
        EXPECT_EQ(std::stof(sizes[i]),
                  predictor.predict_one(test["rows"][i].get<std::string>()).values.at(0));
      }
    }
    const nlohmann::json cells = test.value("cells", nlohmann::json::object());
    for (const auto& [name, expected] : cells.items()) {
      EXPECT_EQ(column_of(rows, name), expected.get<std::vector<std::string>>());
    }
  }
}

TEST_F(Predicting, MayTellMirrorImagesApart) {
  EXPECT_NE(predictor.predict_one("C[C@H](N)C(=O)O").values,
            predictor.predict_one("C[C@@H](N)C(=O)O").values);
}

TEST_F(Predicting, GivesTheSameBitsWhateverTheThreadsOrderOrCache) {
  std::vector<std::string> smiles = chembl_smiles(600);
  const auto expected = values_of(Predictor(predictor.model(), {.cache_mb = 0}).predict(smiles));
  std::ranges::reverse(smiles);
  for (const int threads : {1, 2, 5}) {
    with_threads(threads, [&] {
      auto values = values_of(predictor.predict(smiles));
      std::ranges::reverse(values);
      EXPECT_EQ(values, expected);
    });
  }
  EXPECT_TRUE(predictor.predict(std::vector<std::string>()).empty());
  EXPECT_FAILS(Predictor(predictor.model(), {.cache_mb = -1}), InvalidArgument, "cache_mb is -1");
}

TEST_F(Predicting, ServesManyOfTheHostsThreads) {
  const std::vector<std::string> smiles = chembl_smiles(200);
  std::vector<std::vector<Prediction>> results(4);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (auto& result : results) {
    threads.emplace_back([&] {
      for (const std::string& one : smiles) result.push_back(predictor.predict_one(one));
    });
  }
  for (std::thread& thread : threads) thread.join();
  const auto expected = values_of(Predictor(predictor.model(), {.cache_mb = 0}).predict(smiles));
  for (const auto& result : results) EXPECT_EQ(values_of(result), expected);
}

TEST_F(Predicting, KeepsTheOrderOfALongStream) {
  std::vector<std::string> smiles = chembl_smiles(1017);
  std::string table = "smiles\n";
  for (std::size_t i = 0; i < smiles.size(); ++i)
    table += (i % 100 == 0 ? smiles[i] += "(" : smiles[i]) + "\n";
  with_threads(5, [&] { EXPECT_EQ(column_of(run(table), "smiles"), smiles); });
  EXPECT_EQ(summary.failed_rows, 11);
  EXPECT_THAT(messages.back(), HasSubstr("only counted"));
}

TEST_F(Predicting, NeverOverwritesAColumn) {
  const Rows rows = run("smiles,status,status_2,size_pred\nC,a,b,c\n");
  EXPECT_THAT(rows[0], testing::IsSupersetOf({"size_pred", "size_pred_2", "status_3"}));
  EXPECT_THAT(column_of(rows, "status"), ElementsAre("a"));
  EXPECT_THAT(messages, Contains(HasSubstr("the new one is \"status_3\"")));
}

TEST_F(Predicting, LosesNoCellOfARaggedRow) {
  EXPECT_THAT(column_of(run("smiles,name\nC\nCC,a,,\nCCC,1,2-diol\n"), "status"),
              ElementsAre("ok", "ok", "warning: 3 cells for 2 columns; left over: \"2-diol\""));
  EXPECT_THAT(column_of(run("name,smiles\nN,N,CNC\nx,C\n"), "status"),
              ElementsAre("error: 3 cells for 2 columns; left over: \"CNC\"", "ok"));
}

TEST_F(Predicting, TakesNoMistypedFirstMoleculeForAHeader) {
  EXPECT_THAT(column_of(run("C1CC,a\nCCO,b\n"), "smiles"), ElementsAre("C1CC", "CCO"));
  EXPECT_THAT(column_of(run_on(scratch.write("in.smi", "CC(Xe a\nCCO b\n")), "smiles"),
              ElementsAre("CC(Xe", "CCO"));
}

TEST_F(Predicting, FindsTheMoleculesAmongMisleadingText) {
  const std::vector<std::pair<std::string, std::string>> files = {
      {"a.smi", "CCO smiles_1\nCCN smiles_2\n"},
      {"a.smi", "CCO ethanol (SMILES from a catalogue)\nCCN amine\n"},
      {"a.smi", "ID SMILES\nC CCO\nN CCN\n"},
      {"a.txt", "CCO 1,2-x\nCCN |$;;$| 1,3-y\n"},
      {"a.csv", "Structure,Source\nCCO,SMILES from a catalogue\nCCN,drawn\n"},
      {"a.csv", "Structure,SMILES_source\nCCO,drawn\nCCN,drawn\n"},
      {"a.csv", "SMILES,name,note\nCCO,fixed SMILES,\nCCN,a,b\n"},
      {"a.csv", "Project,CNS\nID,SMILES,y\n1,CCO,1\n2,CCN,2\n"},
      {"a.csv", "SMILES export\nid,structure\n1,CCO\n2,CCN\n"}};
  const std::vector<std::string> expected = column_of(run("smiles\nCCO\nCCN\n"), "size_pred");
  for (const auto& [name, text] : files) {
    EXPECT_EQ(column_of(run_on(scratch.write(name, text)), "size_pred"), expected) << text;
  }
  EXPECT_THAT(column_of(run("*CC*,1\n*CO*,2\n"), "status"), ElementsAre("ok", "ok"));
  EXPECT_THAT(column_of(run_on(scratch.write("a.smi", "CCO\tethanol\n\tCO\n")), "status"),
              ElementsAre("ok", "error: no SMILES"));
}

TEST_F(Predicting, AsksWhichOfSeveralSmilesColumns) {
  const std::string table = "solute,solvent\nCCCN,CCO\n";
  EXPECT_FAILS(run(table), FileError,
               "\"solute\", \"solvent\" all hold SMILES; choose with --smiles-columns");
  options.input.smiles_columns = {"solvent"};
  EXPECT_EQ(std::stof(run(table)[1][2]), predictor.predict_one("CCO").values[0]);
  options.input.smiles_columns = {"solute", "solvent"};
  EXPECT_FAILS(run(table), InvalidArgument, "and one is needed");
}

TEST_F(Predicting, LeavesAnEarlierOutputWhenItFails) {
  scratch.write("out.csv", "earlier");
  options.strict = true;
  EXPECT_FAILS(run("smiles\nC\nC1\n"), FileError,
               "in.csv:3: column \"smiles\": cannot parse \"C1\"");
  EXPECT_FAILS(run_on(scratch / "out.csv"), FileError, "over an input");
  EXPECT_EQ(detail::read_file(scratch / "out.csv"), "earlier");
  EXPECT_THAT(scratch.names(), ElementsAre("in.csv", "out.csv"));
}

TEST_F(Predicting, EvaluatesTheTargetsThatATableHas) {
  const Evaluation result =
      evaluate(predictor, scratch.write("in.csv", "size,smiles\n0,CCO\n5,C1\n,CC\n"));
  EXPECT_EQ(result.failed_rows, 1);
  EXPECT_EQ(result.scores.tasks[0].count, 1);
  EXPECT_EQ(result.scores.mean.mae, predictor.predict_one("CCO").values[0]);
  EXPECT_EQ(result.scores.tasks[1].note, "not scored: no such column");
  EXPECT_FAILS(evaluate(predictor, scratch.write("in.csv", "size,smiles\n1,C1\n")), FileError,
               "no row holds");

  const auto renamed = scratch.write("in.csv", "smiles,a,b,c\nFCCN,120,1,fluoro\n");
  EXPECT_FAILS(evaluate(predictor, renamed), FileError, "such as \"size\"; use --target-columns");
  EXPECT_EQ(evaluate(predictor, renamed, {.target_columns = {"a", "b", "c"}}).scores.mean.accuracy,
            1);
}

}  // namespace
}  // namespace molweave
