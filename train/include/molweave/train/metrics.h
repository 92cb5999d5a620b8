// Scores of predictions against labels.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "molweave/core/index.h"

namespace molweave {

/// A metric is absent where it does not apply or is not defined; it is never NaN.
struct Metrics {
  std::optional<double> rmse;
  std::optional<double> mae;
  std::optional<double> r2;
  std::optional<double> auc;     ///< Area under the ROC curve; ties count half.
  std::optional<double> pr_auc;  ///< Average precision; tied scores are one threshold.
  std::optional<double> accuracy;

  /// The metrics that are present, under their members' names.
  std::vector<std::pair<std::string_view, double>> present() const;
};

struct TaskScore {
  std::string task;
  Index count = 0;  ///< The number of labels.
  Metrics metrics;
  std::string note;  ///< Why a metric is absent that the task's type would have; else empty.
};

struct Scores {
  std::vector<TaskScore> tasks;
  Metrics mean;  ///< Each metric's mean over the tasks that have it.
};

// In these, labels that are NaN are left out. Lengths that do not fit throw ShapeError, and
// predictions that are not finite throw InvalidArgument.

/// RMSE, MAE and R^2.
TaskScore score_regression(std::span<const double> predictions, std::span<const double> labels);

/// ROC-AUC, PR-AUC, and accuracy at a threshold of one half. Labels are 0 or 1.
TaskScore score_binary(std::span<const double> probabilities, std::span<const double> labels);

/// Accuracy of the likeliest class, and the two areas for each class against the rest, averaged
/// over the classes that occur. `probabilities` is [labels, classes]; labels number the classes.
TaskScore score_multiclass(std::span<const double> probabilities, std::span<const double> labels,
                           Index classes);

Scores summarize(std::vector<TaskScore> tasks);

}  // namespace molweave
