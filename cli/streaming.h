// What the subcommands that turn a table of molecules into another file have in common.
#pragma once

#include "command.h"
#include "molweave/pipeline/stream.h"

namespace molweave::cli {

struct StreamFlags {
  std::string input;
  std::string output = "-";
  StreamOptions options;

  /// INPUT and its flags.
  void declare_input(Command& command);
  /// `what` is written as CSV, to standard output by default.
  void declare_csv_output(Command& command, const std::string& what);

  /// Shows the job's progress and messages, and ends with a line such as "`verb` 9 of 10 rows".
  void run(Console& console, std::string_view verb, const std::function<StreamSummary()>& job);
};

}  // namespace molweave::cli
