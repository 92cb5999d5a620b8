// The program, run through a shell as users run it.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include <cstdlib>

#include "molweave/io/detail/files.h"
#include "support/files.h"
#include "support/molecules.h"

namespace molweave {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

class Program : public testing::Test {
 protected:
  Program() {
    scratch.write("toy.csv", toy_table());
    std::filesystem::copy(fixture("model_v1.mw"), scratch / "stored.mw");
  }

  Outcome run(const std::string& arguments, std::string_view input = "") {
    scratch.write("stdin", input);
    const std::string line = fmt::format("cd '{}' && '{}' <stdin >stdout 2>stderr {}",
                                         (scratch / "").string(), MOLWEAVE_PROGRAM, arguments);
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents("stdout"), contents("stderr")};
  }

  void expect_refusal(const std::string& arguments, int status, const std::string& words) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(words)) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
  }

  std::string contents(const std::string& name) const { return detail::read_file(scratch / name); }

  Scratch scratch;
  const std::string train = "train toy.csv --message-hidden-dim 16 --epochs 2 --target-columns ";
};

TEST_F(Program, TrainsPredictsEvaluatesAndInspects) {
  const Outcome trained =
      run(train + "size has_n -o m.mw --preset plain --split scaffold --depth 2");
  ASSERT_EQ(trained.status, 0) << trained.err;
  EXPECT_THAT(trained.out, testing::ContainsRegex("test scores +labels +RMSE +MAE +R2 +ROC-AUC"));
  EXPECT_THAT(trained.err, HasSubstr("epoch 2/2"));
  EXPECT_THAT(trained.err, testing::Not(HasSubstr("\r")));

  EXPECT_EQ(run("predict m.mw toy.csv -o out.csv.gz").status, 0);
  EXPECT_EQ(read_rows(scratch / "out.csv.gz").size(), 289U);
  EXPECT_THAT(run("evaluate m.mw toy.csv").out, testing::ContainsRegex("has_n +288"));
  EXPECT_THAT(run("inspect m.mw").out, testing::ContainsRegex("depth +2"));
  EXPECT_EQ(nlohmann::json::parse(run("inspect m.mw --json").out)["targets"][1]["type"],
            "classification");
}

TEST_F(Program, LetsFlagsInAnyOrderChangeAModelsDefaults) {
  ASSERT_EQ(
      run(train + "size -o m.mw --depth 1 --model gat --aggregation attention --optimizer shampoo")
          .status,
      0);
  const auto model = nlohmann::json::parse(run("inspect m.mw --json").out);
  EXPECT_EQ(model["architecture"]["depth"], 1);
  EXPECT_EQ(model["architecture"]["attention_heads"], 4);
  EXPECT_EQ(model["training"]["optimizer"], "shampoo");
  EXPECT_THAT(run("fingerprint m.mw -", "CCO\n").out,
              testing::ContainsRegex("^smiles,fp_0,.*,fp_15,status\nCCO,.*,ok"));
  expect_refusal(train + "size -o m.mw --model gin --cutoff 4", 2, "the model gin has no cutoff");
  expect_refusal(train + "size -o m.mw --model gat --attention-heads 3", 2, "do not divide");
  expect_refusal("featurize toy.csv -o f.npz --counts", 2, "--features morgan");
}

TEST_F(Program, TrainsAndUsesEmbeddings) {
  ASSERT_EQ(
      run("embed train - -o w.txt --dim 4 --min-count 1 --sample 0", "a b c d\nb a e\n").status, 0);
  EXPECT_THAT(run("embed similar w.txt a --top 1").out,
              testing::MatchesRegex("word,similarity\n[b-e],[-0-9.]+\n"));
  EXPECT_EQ(nlohmann::json::parse(run("embed evaluate w.txt --analogies - --json", "a b c z\n")
                                      .out)["analogies"]["skipped"],
            1);
  ASSERT_EQ(run("embed train toy.csv -o m.bin --tokens morgan --dim 2").status, 0);
  EXPECT_THAT(run("embed apply m.bin -", "CCO\n").out,
              StartsWith("smiles,mol2vec_0,mol2vec_1,unknown"));
  EXPECT_THAT(run("embed similar m.bin CCCO --library toy.csv").out, HasSubstr("\nCCCO,130,"));
  expect_refusal("embed", 2, "similar");
  expect_refusal("embed evaluate w.txt", 2, "--analogies");
  expect_refusal("embed apply toy.csv toy.csv", 1, "not a file of word vectors");
}

TEST_F(Program, PredictsWithChempropsModelsAndImportsThem) {
  std::filesystem::copy(fixture("chemprop/two_components.pt"), scratch / "best.pt");
  const Outcome direct = run("predict best.pt -", "a,b\nCCO,O\n");
  EXPECT_THAT(direct.out, testing::ContainsRegex("^a,b,logS_pred,status\nCCO,O,-[0-9.]+,ok"));
  ASSERT_EQ(run("import best.pt -o m.mw").status, 0);
  EXPECT_EQ(run("predict m.mw - -s a b", "a,b\nCCO,O\n").out, direct.out);
  expect_refusal("train toy.csv -o m.mw --checkpoint best.pt --depth 2", 2, "excludes");
  expect_refusal("import best.pt -o best.pt", 1, "over an input");
}

// The signal is sent as soon as there is a state.
TEST_F(Program, ResumesAfterASignalToTheSameModel) {
  const std::string command =
      "train toy.csv --target-columns size --message-hidden-dim 16 --epochs 30 -b 8 -q -o ";
  ASSERT_EQ(run(command + "unbroken.mw").status, 0);
  for (const char* signal : {"TERM", "KILL"}) {
    scratch.write("m.mw", "earlier");
    const std::string line = fmt::format(
        "cd '{}' || exit; '{}' {} m.mw --save-every 0 & while [ ! -e m.mw.state ] && kill -0 $!; "
        "do :; done; kill -{} $!; wait $! 2>/dev/null",
        (scratch / "").string(), MOLWEAVE_PROGRAM, command, signal);
    EXPECT_NE(std::system(line.c_str()), 0);
    EXPECT_EQ(contents("m.mw"), "earlier");
    EXPECT_EQ(run(command + "m.mw --resume").status, 0);
    EXPECT_TRUE(contents("m.mw") == contents("unbroken.mw"));
    EXPECT_FALSE(exists(scratch / "m.mw.state"));
  }
}

TEST_F(Program, ReportsTheTestScoreThatEvaluateFinds) {
  const Outcome trained = run(train + "size has_n -o m.mw --splits-column set --json --quiet");
  EXPECT_EQ(trained.err, "");
  std::string test_rows = "smiles,size,has_n\n";
  for (const auto& row : read_rows(scratch / "toy.csv")) {
    if (row.back() == "test") test_rows += fmt::format("{},{},{}\n", row[0], row[1], row[2]);
  }
  const auto scores = nlohmann::json::parse(trained.out)["test"];
  EXPECT_TRUE(scores["rmse"].is_number() && scores["mae"].is_number() && scores["auc"].is_number());
  EXPECT_EQ(nlohmann::json::parse(run("evaluate m.mw - --json", test_rows).out)["test"], scores);
}

TEST_F(Program, PredictsFromAPipeAndCountsBadRows) {
  const Outcome outcome =
      run("predict stored.mw - --threads 1 --cache-mb 1", "CCO =ethanol\nC1CC ring\n");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, StartsWith("smiles,name,size_pred,"));
  EXPECT_THAT(outcome.out, HasSubstr("\nCCO,'=ethanol,1"));
  EXPECT_THAT(outcome.err, HasSubstr("standard input:2: column \"smiles\": cannot parse"));
  EXPECT_THAT(outcome.err, HasSubstr("apostrophe"));
  EXPECT_THAT(outcome.err, HasSubstr("1 failed"));
  EXPECT_THAT(run("predict stored.mw - --verbatim", "CCO =ethanol\n").out,
              HasSubstr("\nCCO,=ethanol,"));
  EXPECT_EQ(run("predict stored.mw - --strict", "C1CC\n").status, 1);
}

TEST_F(Program, IgnoresRdkitsStereoSettingInTheEnvironment) {
  const std::string usual = run("predict stored.mw -", "C/C=C/[C@H](N)O\n").out;
  setenv("RDK_USE_LEGACY_STEREO_PERCEPTION", "0", 1);
  const std::string under_setting = run("predict stored.mw -", "C/C=C/[C@H](N)O\n").out;
  unsetenv("RDK_USE_LEGACY_STEREO_PERCEPTION");
  EXPECT_THAT(usual, HasSubstr(",ok"));
  EXPECT_EQ(under_setting, usual);
}

TEST_F(Program, HasHelpWithExamples) {
  for (const std::string command :
       {"", "train ", "predict ", "evaluate ", "fingerprint ", "featurize ", "import ", "inspect ",
        "embed ", "embed train ", "embed apply ", "embed similar ", "embed evaluate "}) {
    const Outcome outcome = run(command + "--help");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, HasSubstr("  molweave " + command));
    EXPECT_THAT(outcome.out, HasSubstr("Examples:"));
  }
  EXPECT_THAT(run("--version").out, StartsWith("molweave 0."));
}

TEST_F(Program, ExitsWith2ForWrongUsage) {
  expect_refusal("", 2, "predict");
  expect_refusal("trian", 2, "trian");
  expect_refusal("train toy.csv", 2, "--output");
  expect_refusal("train toy.csv -o m --epochs 1.5", 2,
                 "--epochs: \"1.5\" is not a whole number from 1");
  expect_refusal("train toy.csv -o m --dropout nan", 2, "--dropout");
  expect_refusal("train toy.csv -o m --split time", 2, "not one of random|scaffold");
  expect_refusal("train toy.csv -o m --split-sizes 1 1 1", 2, "add up to 1");
  expect_refusal("train toy.csv -o m --split random --splits-column set", 2, "excludes");
  expect_refusal("predict stored.mw toy.csv --threads 0", 2, "--threads");
}

TEST_F(Program, ExitsWith1ForBadFilesAndLeavesEarlierOutputs) {
  expect_refusal("train toy.csv -o stored.mw", 1, "choose with --target-columns");
  expect_refusal("train absent.csv -o stored.mw", 1, "absent.csv: cannot read");
  expect_refusal("train absent.csv -o no/m.mw", 1, "no/m.mw: cannot write");
  expect_refusal(train + "size -o toy.csv", 1, "over an input");
  expect_refusal("predict toy.csv toy.csv -o stored.mw", 1, "toy.csv: not a molweave model");
  expect_refusal("predict stored.mw toy.csv -o stored.mw", 1, "over an input");
  expect_refusal("predict stored.mw toy.csv >/dev/full", 1, "standard output: cannot write");
  EXPECT_TRUE(contents("stored.mw") == detail::read_file(fixture("model_v1.mw")));
  EXPECT_THAT(scratch.names(),
              testing::ElementsAre("stderr", "stdin", "stdout", "stored.mw", "toy.csv"));
}

}  // namespace
}  // namespace molweave
