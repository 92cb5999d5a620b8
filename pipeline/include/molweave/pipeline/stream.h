// What the jobs that turn a table of molecules into another file have in common.
//
// They write one row for each record of the input, in order, and their memory does not grow with
// the file. They throw FileError, and then leave an earlier output as it was.
#pragma once

#include <functional>

#include "molweave/core/index.h"
#include "molweave/pipeline/input.h"

namespace molweave {

struct StreamOptions {
  InputOptions input;
  /// Throw FileError at the first row that has no result, instead of marking it.
  bool strict = false;
  /// Write a cell that a spreadsheet would run as a formula without the apostrophe that stops it.
  bool verbatim = false;
  /// Told the number of rows written so far, one call at a time and from any thread.
  std::function<void(Index rows)> on_progress;
};

struct StreamSummary {
  Index rows = 0;
  Index failed_rows = 0;
  Index guarded_cells = 0;  ///< Cells that gained an apostrophe.
};

}  // namespace molweave
