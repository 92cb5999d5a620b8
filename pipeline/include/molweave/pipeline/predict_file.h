// Streams a table of molecules through a Predictor.
#pragma once

#include <filesystem>
#include <functional>

#include "molweave/pipeline/input.h"
#include "molweave/pipeline/predictor.h"

namespace molweave {

struct PredictFileOptions {
  InputOptions input;
  /// Throw FileError at the first row that has no prediction, instead of marking it.
  bool strict = false;
  /// Write a cell that a spreadsheet would run as a formula without the apostrophe that stops it.
  bool verbatim = false;
  /// Told the number of rows written so far, one call at a time and from any thread.
  std::function<void(Index rows)> on_progress;
};

struct PredictFileSummary {
  Index rows = 0;
  Index failed_rows = 0;
  Index guarded_cells = 0;  ///< Cells that gained an apostrophe.
};

/// Writes CSV with one row for each record of `input`, in order: its cells, the predictions, and a
/// status. Memory does not grow with the file. `output` may be "-" for standard output, and is
/// gzipped if it ends in ".gz". Throws FileError, and then leaves an earlier `output` as it was.
PredictFileSummary predict_file(const Predictor& predictor, const std::filesystem::path& input,
                                const std::filesystem::path& output,
                                const PredictFileOptions& options = {});

}  // namespace molweave
