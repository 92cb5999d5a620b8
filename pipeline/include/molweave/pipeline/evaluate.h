// Scores a model on labelled molecules.
#pragma once

#include <filesystem>

#include "molweave/pipeline/input.h"
#include "molweave/pipeline/predictor.h"
#include "molweave/train/metrics.h"

namespace molweave {

struct EvaluateOptions {
  InputOptions input;
  /// The column of each of the model's targets, in order. By default they are found by the
  /// targets' names, and a target without a column is not scored.
  std::vector<std::string> target_columns;
};

struct Evaluation {
  Scores scores;
  Index rows = 0;
  Index failed_rows = 0;  ///< Rows without a prediction, which are not scored.
};

/// Throws FileError if the table cannot be read, has none of the targets, or has a bad label.
Evaluation evaluate(const Predictor& predictor, const std::filesystem::path& data,
                    const EvaluateOptions& options = {});

}  // namespace molweave
