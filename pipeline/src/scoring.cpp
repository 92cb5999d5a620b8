#include "scoring.h"

namespace molweave::detail {
namespace {

TaskScore score(const Target& target, std::span<const double> outputs,
                std::span<const double> labels) {
  switch (target.type) {
    case TaskType::kRegression: return score_regression(outputs, labels);
    case TaskType::kClassification: return score_binary(outputs, labels);
    case TaskType::kMulticlass: break;
  }
  return score_multiclass(outputs, labels, target.output_count());
}

}  // namespace

Scores score_predictions(std::span<const Target> targets, std::span<const Prediction> predictions,
                         std::span<const Index> rows, std::span<const double> labels) {
  std::vector<TaskScore> scores;
  Index first_output = 0;
  for (const Target& target : targets) {
    std::vector<double> outputs;
    std::vector<double> truth;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!predictions[i].ok()) continue;
      const auto first = predictions[i].values.begin() + first_output;
      outputs.insert(outputs.end(), first, first + target.output_count());
      truth.push_back(labels[rows[i] * targets.size() + scores.size()]);
    }
    scores.push_back(score(target, outputs, truth));
    scores.back().task = target.name;
    first_output += target.output_count();
  }
  return summarize(std::move(scores));
}

}  // namespace molweave::detail
