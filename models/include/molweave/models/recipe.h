// The models that can be trained by name. docs/models.md says which to choose.
#pragma once

#include <string_view>
#include <vector>

#include "molweave/core/graph_batch.h"
#include "molweave/models/network_options.h"
#include "molweave/models/schedule.h"

namespace molweave {

/// "dmpnn", "gin" and so on.
std::vector<std::string_view> model_names();

struct Recipe {
  NetworkOptions network;
  Schedule schedule;
};

/// These throw InvalidArgument for a name that is not one of model_names().
Recipe default_recipe(std::string_view model);
Representation representation_of(std::string_view model);

}  // namespace molweave
