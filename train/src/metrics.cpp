#include "molweave/train/metrics.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "molweave/core/detail/fail.h"

namespace molweave {
namespace {

using detail::fail;

constexpr std::array<std::pair<std::string_view, std::optional<double> Metrics::*>, 6> kMetrics = {
    {{"rmse", &Metrics::rmse},
     {"mae", &Metrics::mae},
     {"r2", &Metrics::r2},
     {"auc", &Metrics::auc},
     {"pr_auc", &Metrics::pr_auc},
     {"accuracy", &Metrics::accuracy}}};

constexpr std::string_view kNoLabels = "not scored: no labels";

// The rows that have a label. If `classes` is given, each label must be the number of one.
std::vector<Index> labelled_rows(std::string_view op, std::span<const double> predictions,
                                 std::span<const double> labels, Index width,
                                 std::optional<Index> classes) {
  if (std::ssize(predictions) != std::ssize(labels) * width) {
    fail<ShapeError>("{}: {} predictions for {} labels", op, predictions.size(), labels.size());
  }
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(labels); ++row) {
    const double label = labels[row];
    if (std::isnan(label)) continue;
    if (classes ? label < 0 || label >= static_cast<double>(*classes) || label != std::floor(label)
                : std::isinf(label)) {
      fail<RangeError>("{}: labels[{}] = {} is not a possible label", op, row, label);
    }
    for (const double prediction : predictions.subspan(row * width, width)) {
      if (!std::isfinite(prediction)) {
        fail<InvalidArgument>("{}: the prediction for row {} is {}", op, row, prediction);
      }
    }
    rows.push_back(row);
  }
  return rows;
}

struct Ranked {
  double score;
  bool positive;
};

// Both areas, in one walk down the scores. Neither is defined without both classes.
Metrics areas_under_curves(std::vector<Ranked> cases) {
  const auto positives = static_cast<double>(std::ranges::count(cases, true, &Ranked::positive));
  const double negatives = static_cast<double>(cases.size()) - positives;
  if (positives == 0 || negatives == 0) return {};
  std::ranges::sort(cases, std::greater(), &Ranked::score);
  double hits = 0;
  double ordered_pairs = 0;
  double precision_sum = 0;
  for (auto first = cases.begin(); first != cases.end();) {
    const auto end =
        std::find_if(first, cases.end(), [&](Ranked other) { return other.score != first->score; });
    const auto new_hits =
        static_cast<double>(std::ranges::count(first, end, true, &Ranked::positive));
    ordered_pairs += (static_cast<double>(end - first) - new_hits) * (hits + new_hits / 2);
    hits += new_hits;
    precision_sum += new_hits * hits / static_cast<double>(end - cases.begin());
    first = end;
  }
  return {.auc = ordered_pairs / (positives * negatives), .pr_auc = precision_sum / positives};
}

Metrics mean_of(const std::vector<Metrics>& all) {
  Metrics mean;
  for (const auto& [name, metric] : kMetrics) {
    double total = 0;
    double count = 0;
    for (const Metrics& metrics : all) {
      total += (metrics.*metric).value_or(0);
      count += (metrics.*metric) ? 1 : 0;
    }
    if (count > 0) mean.*metric = total / count;
  }
  return mean;
}

TaskScore class_score(Index count, Index correct, const Metrics& areas) {
  if (count == 0) return {.note = std::string(kNoLabels)};
  TaskScore score{.count = count, .metrics = areas};
  score.metrics.accuracy = static_cast<double>(correct) / static_cast<double>(count);
  if (!areas.auc) score.note = "no AUC: all labels are of one class";
  return score;
}

}  // namespace

std::vector<std::pair<std::string_view, double>> Metrics::present() const {
  std::vector<std::pair<std::string_view, double>> values;
  for (const auto& [name, metric] : kMetrics) {
    if (const std::optional<double> value = this->*metric) values.emplace_back(name, *value);
  }
  return values;
}

TaskScore score_regression(std::span<const double> predictions, std::span<const double> labels) {
  const std::vector<Index> rows = labelled_rows("score_regression", predictions, labels, 1, {});
  if (rows.empty()) return {.note = std::string(kNoLabels)};
  const auto count = static_cast<double>(rows.size());
  // Measured from the first label, so that equal labels have a spread of exactly 0.
  const double origin = labels[rows.front()];
  double mean = 0;
  for (const Index row : rows) mean += (labels[row] - origin) / count;
  double squares = 0;
  double absolutes = 0;
  double spread = 0;
  for (const Index row : rows) {
    squares += std::pow(predictions[row] - labels[row], 2);
    absolutes += std::abs(predictions[row] - labels[row]);
    spread += std::pow(labels[row] - origin - mean, 2);
  }
  TaskScore score{.count = std::ssize(rows),
                  .metrics = {.rmse = std::sqrt(squares / count), .mae = absolutes / count}};
  if (spread > 0) {
    score.metrics.r2 = 1 - squares / spread;
  } else {
    score.note = "no R2: all labels are equal";
  }
  return score;
}

TaskScore score_binary(std::span<const double> probabilities, std::span<const double> labels) {
  std::vector<Ranked> cases;
  for (const Index row : labelled_rows("score_binary", probabilities, labels, 1, 2)) {
    cases.push_back({probabilities[row], labels[row] == 1});
  }
  const Index correct =
      std::ranges::count_if(cases, [](Ranked one) { return (one.score > 0.5) == one.positive; });
  return class_score(std::ssize(cases), correct, areas_under_curves(cases));
}

TaskScore score_multiclass(std::span<const double> probabilities, std::span<const double> labels,
                           Index classes) {
  const std::vector<Index> rows =
      labelled_rows("score_multiclass", probabilities, labels, classes, classes);
  const Index correct = std::ranges::count_if(rows, [&](Index row) {
    const std::span<const double> each = probabilities.subspan(row * classes, classes);
    return std::ranges::max_element(each) - each.begin() == static_cast<Index>(labels[row]);
  });
  std::vector<Metrics> areas;
  for (Index number = 0; number < classes; ++number) {
    std::vector<Ranked> cases(rows.size());
    std::ranges::transform(rows, cases.begin(), [&](Index row) {
      return Ranked{probabilities[row * classes + number],
                    static_cast<Index>(labels[row]) == number};
    });
    areas.push_back(areas_under_curves(std::move(cases)));
  }
  return class_score(std::ssize(rows), correct, mean_of(areas));
}

Scores summarize(std::vector<TaskScore> tasks) {
  std::vector<Metrics> all(tasks.size());
  std::ranges::transform(tasks, all.begin(), &TaskScore::metrics);
  return {.tasks = std::move(tasks), .mean = mean_of(all)};
}

}  // namespace molweave
