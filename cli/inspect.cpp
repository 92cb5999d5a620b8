#include <fmt/format.h>

#include <memory>

#include "molweave/chem/parse.h"
#include "molweave/pipeline/model.h"
#include "score_report.h"
#include "shared_flags.h"
#include "subcommands.h"

namespace molweave::cli {
namespace {

struct InspectFlags {
  std::string model;
  bool json = false;
};

std::string line(std::string name, std::string_view value) {
  std::ranges::replace(name, '_', ' ');
  return fmt::format("  {:<20} {}\n", name, value);
}

std::string lines_of(const Json& section) {
  std::string text;
  for (const auto& [name, value] : section.items()) {
    if (value.is_primitive())
      text += line(name, value.is_string() ? value.get<std::string>() : value.dump());
  }
  return text;
}

std::string describe(const Target& target) {
  std::string text(to_string(target.type));
  if (!target.element_offsets.empty()) {
    text += fmt::format(", {:.6g}", target.mean);
    for (const auto& [element, offset] : target.element_offsets) {
      text += fmt::format(" {:+.6g} {}", offset, element_symbol(element));
    }
    text += fmt::format(", standard deviation about that {:.4g}", target.scale);
  } else if (target.type == TaskType::kRegression) {
    text += fmt::format(", mean {:.4g}, standard deviation {:.4g}", target.mean, target.scale);
  }
  if (target.type == TaskType::kClassification && !target.classes.empty()) {
    return fmt::format("{}: the probability of {}, not {}", text, target.classes[1],
                       target.classes[0]);
  }
  for (std::size_t i = 0; i < target.classes.size(); ++i)
    text += (i == 0 ? ": " : ", ") + target.classes[i];
  return text;
}

std::string summary_of(const Model& model) {
  const Json json = Json::parse(model.describe());
  std::string text = "Targets\n";
  for (const Target& target : model.targets())
    text += fmt::format("  {:<20} {}\n", target.name, describe(target));
  for (const std::string& name : model.descriptors())
    text += (name == model.descriptors().front() ? "Descriptors\n  " : "  ") + name + "\n";
  text += "Network\n" + lines_of(json["architecture"]);
  text +=
      "Features\n" + lines_of(json["featurization"]) + lines_of(json["featurization"]["choices"]);
  text += "Training\n" + lines_of(json["training"]);
  return text + "File\n" + lines_of(json);
}

}  // namespace

Action inspect_command(Command& command) {
  const auto flags = std::make_shared<InspectFlags>();
  command.describe("Check a model file and show what is in it",
                   "  molweave inspect model.mw\n"
                   "  molweave inspect model.mw --json");
  command.required("MODEL", flags->model, kModelHelp);
  command.flag("--json", flags->json, "Print it as JSON");
  return [flags](Console& console) {
    const Model model = load_model(flags->model, {}, console);
    console.result(flags->json ? model.describe() + "\n" : summary_of(model));
  };
}

}  // namespace molweave::cli
