#include "streaming.h"

#include <fmt/format.h>
#include <unistd.h>

#include "shared_flags.h"

namespace molweave::cli {

void StreamFlags::declare_input(Command& command) {
  command.required("INPUT", input, kTableHelp);
  declare_input_options(command, options.input);
  command.flag("--strict", options.strict, "Stop at the first bad row instead of marking it");
}

void StreamFlags::declare_csv_output(Command& command, const std::string& what) {
  command.text("-o,--output", "FILE", output, what + " [standard output]");
  command.flag("--verbatim", options.verbatim, "Do not guard cells that a spreadsheet would run");
}

void StreamFlags::run(Console& console, std::string_view verb,
                      const std::function<StreamSummary()>& job) {
  options.input.on_message = console.messages();
  // Rows that scroll by on the terminal are their own progress.
  if (output != "-" || isatty(STDOUT_FILENO) == 0) {
    options.on_progress = [&](Index rows) {
      console.progress([&] {
        return fmt::format("{} rows, {:.0f} a second", rows,
                           static_cast<double>(rows) / console.seconds_elapsed());
      });
    };
  }
  const StreamSummary summary = job();
  if (summary.guarded_cells > 0) {
    console.message(fmt::format(
        "cells given an apostrophe, lest a spreadsheet run them: {} (--verbatim turns that off)",
        summary.guarded_cells));
  }
  console.message(fmt::format("{} {} of {} rows in {}; {} failed", verb,
                              summary.rows - summary.failed_rows, summary.rows,
                              format_duration(console.seconds_elapsed()), summary.failed_rows));
}

}  // namespace molweave::cli
