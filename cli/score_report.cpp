#include "score_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace molweave::cli {
namespace {

Json metrics_json(const Metrics& metrics) {
  Json json = Json::object();
  for (const auto& [name, value] : metrics.present()) json[std::string(name)] = value;
  return json;
}

std::string_view heading_of(std::string_view metric) {
  static const std::map<std::string_view, std::string_view> kHeadings = {
      {"rmse", "RMSE"}, {"mae", "MAE"}, {"r2", "R2"}, {"auc", "ROC-AUC"}, {"pr_auc", "PR-AUC"}};
  return kHeadings.contains(metric) ? kHeadings.at(metric) : metric;
}

std::string cell_of(const Metrics& metrics, std::string_view wanted) {
  for (const auto& [name, value] : metrics.present()) {
    if (name != wanted) continue;
    const bool plain = value == 0 || (std::abs(value) >= 0.01 && std::abs(value) < 1e5);
    return plain ? fmt::format("{:.3f}", value) : fmt::format("{:.2e}", value);
  }
  return "-";
}

}  // namespace

std::string score_table(const std::string& title, const Scores& scores) {
  std::size_t width = title.size();
  for (const TaskScore& task : scores.tasks) width = std::max(width, task.task.size());
  const auto line = [&](std::string_view name, std::string_view count, const auto& cell) {
    std::string text = fmt::format("{:<{}} {:>8}", name, width, count);
    for (const auto& [metric, mean] : scores.mean.present())
      text += fmt::format(" {:>9}", cell(metric));
    return text;
  };
  std::string table = line(title, "labels", heading_of) + "\n";
  for (const TaskScore& task : scores.tasks) {
    table += line(task.task, std::to_string(task.count),
                  [&](std::string_view metric) { return cell_of(task.metrics, metric); });
    table += task.note.empty() ? "\n" : "  (" + task.note + ")\n";
  }
  if (scores.tasks.size() > 1) {
    table +=
        line("mean", "", [&](std::string_view metric) { return cell_of(scores.mean, metric); }) +
        "\n";
  }
  return table;
}

Json to_json(const Scores& scores) {
  Json json = metrics_json(scores.mean);
  json["tasks"] = Json::object();
  for (const TaskScore& task : scores.tasks) {
    Json& entry = json["tasks"][task.task] = metrics_json(task.metrics);
    entry["count"] = task.count;
    if (!task.note.empty()) entry["note"] = task.note;
  }
  return json;
}

}  // namespace molweave::cli
