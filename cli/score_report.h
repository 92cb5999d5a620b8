// Scores, for people and for scripts.
#pragma once

#include <nlohmann/json.hpp>

#include "molweave/train/metrics.h"

namespace molweave::cli {

using Json = nlohmann::ordered_json;

/// One line for each target, and their mean if there are several. `title` heads the first column.
std::string score_table(const std::string& title, const Scores& scores);

/// The means under the metrics' names, and the targets' own scores under "tasks".
Json to_json(const Scores& scores);

}  // namespace molweave::cli
