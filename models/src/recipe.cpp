#include "molweave/models/recipe.h"

#include <fmt/ranges.h>

#include "model_kind.h"
#include "molweave/core/detail/fail.h"

namespace molweave {
namespace {

const std::vector<std::pair<std::string_view, detail::ModelKind>>& kinds() {
#define MOLWEAVE_LIST_MODEL(name) {#name, detail::name##_model()},
  static const std::vector<std::pair<std::string_view, detail::ModelKind>> kKinds = {
      MOLWEAVE_MODELS(MOLWEAVE_LIST_MODEL)};
#undef MOLWEAVE_LIST_MODEL
  return kKinds;
}

}  // namespace

const detail::ModelKind& detail::kind_of(std::string_view model) {
  for (const auto& [name, kind] : kinds()) {
    if (name == model) return kind;
  }
  fail<InvalidArgument>("there is no model \"{}\" in this version, only {}", model,
                        fmt::format("{}", fmt::join(model_names(), ", ")));
}

std::vector<std::string_view> model_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, kind] : kinds()) names.push_back(name);
  return names;
}

Recipe default_recipe(std::string_view model) {
  Recipe recipe = detail::kind_of(model).recipe;
  recipe.network.model = model;
  return recipe;
}

Representation representation_of(std::string_view model) {
  return detail::kind_of(model).representation;
}

}  // namespace molweave
