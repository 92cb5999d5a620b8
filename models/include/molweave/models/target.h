// What a model predicts.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "molweave/core/index.h"

namespace molweave {

enum class TaskType : std::uint8_t { kRegression, kClassification, kMulticlass };

/// "regression", "classification" (which is binary) or "multiclass".
std::string_view to_string(TaskType type);

struct Target {
  std::string name;
  TaskType type = TaskType::kRegression;
  /// A multiclass target's classes, in the order of its probabilities. A binary target has the
  /// names of its classes 0 and 1 here, unless they are just that.
  std::vector<std::string> classes;
  /// A regression target is learned as (value - mean - the offsets of the atoms' elements) / scale.
  double mean = 0;
  double scale = 1;
  /// By atomic number. Only models that read coordinates have any.
  std::map<int, double> element_offsets;

  /// How many numbers a prediction has for this target: a value, the probability of class 1, or
  /// one probability for each class.
  Index output_count() const { return type == TaskType::kMulticlass ? std::ssize(classes) : 1; }
};

}  // namespace molweave
