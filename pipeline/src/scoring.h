// Scores a model's predictions, target by target.
#pragma once

#include "molweave/pipeline/predictor.h"
#include "molweave/train/metrics.h"

namespace molweave::detail {

/// predictions[i] is for rows[i] of `labels`, which is [rows, targets]. Failed ones are left out.
Scores score_predictions(std::span<const Target> targets, std::span<const Prediction> predictions,
                         std::span<const Index> rows, std::span<const double> labels);

}  // namespace molweave::detail
