#include <fmt/format.h>
#include <unistd.h>

#include <memory>

#include "molweave/io/detail/files.h"
#include "molweave/pipeline/predict_file.h"
#include "shared_flags.h"
#include "subcommands.h"

namespace molweave::cli {
namespace {

struct Flags {
  PredictorFlags predictor;
  std::string input;
  std::string output = "-";
  PredictFileOptions options;
};

void run_prediction(Flags& flags, Console& console) {
  detail::check_distinct(flags.output, flags.predictor.model);
  flags.options.input.on_message = console.messages();
  // Rows that scroll by on the terminal are their own progress.
  if (flags.output != "-" || isatty(STDOUT_FILENO) == 0) {
    flags.options.on_progress = [&](Index rows) {
      console.progress([&] {
        return fmt::format("{} rows, {:.0f} a second", rows,
                           static_cast<double>(rows) / console.seconds_elapsed());
      });
    };
  }
  const PredictFileSummary summary =
      predict_file(flags.predictor.load(console), flags.input, flags.output, flags.options);
  if (summary.guarded_cells > 0) {
    console.message(fmt::format(
        "cells given an apostrophe, lest a spreadsheet run them: {} (--verbatim turns that off)",
        summary.guarded_cells));
  }
  console.message(fmt::format("predicted {} of {} rows in {}; {} failed",
                              summary.rows - summary.failed_rows, summary.rows,
                              format_duration(console.seconds_elapsed()), summary.failed_rows));
}

}  // namespace

Action predict_command(Command& command) {
  const auto flags = std::make_shared<Flags>();
  command.describe("Add a model's predictions to a table of molecules",
                   "  molweave predict model.mw library.smi.gz -o predictions.csv\n"
                   "  echo 'CC(=O)Nc1ccc(O)cc1' | molweave predict model.mw -");
  flags->predictor.declare(command);
  command.required("INPUT", flags->input,
                   "CSV or a SMILES list, plain or gzipped; - for standard input");
  command.text("-o,--output", "FILE", flags->output,
               "CSV to write, gzipped if named .gz [standard output]");
  declare_smiles_columns(command, flags->options.input);
  command.flag("--strict", flags->options.strict,
               "Stop at the first bad row instead of marking it");
  command.flag("--verbatim", flags->options.verbatim,
               "Do not guard cells that a spreadsheet would run");
  return [flags](Console& console) { run_prediction(*flags, console); };
}

}  // namespace molweave::cli
