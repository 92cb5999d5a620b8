#include "molweave/pipeline/evaluate.h"

#include <fmt/format.h>

#include <memory>

#include "score_report.h"
#include "shared_flags.h"
#include "subcommands.h"

namespace molweave::cli {
namespace {

struct EvaluateFlags {
  PredictorFlags predictor;
  std::string data;
  EvaluateOptions options;
  bool json = false;
};

void run_evaluation(EvaluateFlags& flags, Console& console) {
  flags.options.input.on_message = console.messages();
  const Evaluation result = evaluate(flags.predictor.load(console), flags.data, flags.options);
  if (result.failed_rows > 0) {
    console.message(
        fmt::format("{} of {} rows failed and are not scored", result.failed_rows, result.rows));
  }
  const Json json = {
      {"test", to_json(result.scores)},
      {"rows", {{"test", result.rows - result.failed_rows}, {"failed", result.failed_rows}}}};
  console.result(flags.json ? json.dump(2) + "\n" : score_table("scores", result.scores));
}

}  // namespace

Action evaluate_command(Command& command) {
  const auto flags = std::make_shared<EvaluateFlags>();
  command.describe("Score a model on molecules with known measurements",
                   "  molweave evaluate model.mw new_assay.csv\n"
                   "  molweave evaluate model.mw new_assay.csv --target-columns measured --json");
  flags->predictor.declare(command);
  command.required("DATA", flags->data, "A table with the model's targets; - for standard input");
  declare_input_options(command, flags->options.input);
  declare_descriptors(command, flags->options.input);
  command.columns("--target-columns", flags->options.target_columns,
                  "The column of each target, in order [the targets' names]");
  command.flag("--json", flags->json, "Print the scores as JSON");
  return [flags](Console& console) { run_evaluation(*flags, console); };
}

}  // namespace molweave::cli
