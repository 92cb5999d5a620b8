#include "molweave/models/detail/model_data.h"

#include <nlohmann/json.hpp>

#include <array>
#include <cmath>

#include "molweave/core/detail/fail.h"
#include "molweave/core/runtime.h"
#include "molweave/models/recipe.h"
#include "safetensors.h"

namespace molweave::detail {
namespace {

using Json = nlohmann::ordered_json;

// In the order of the enumerators.
constexpr std::array<std::string_view, 5> kPoolings = {"sum", "mean", "scaled_sum", "max",
                                                       "attention"};

template <class Enum, std::size_t kCount>
Enum enumerator_named(const std::array<std::string_view, kCount>& names, const Json& name) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end())
    fail<FileError>("{} is not a setting that this version knows", name.dump());
  return static_cast<Enum>(found - names.begin());
}

Json to_json(const Target& target) {
  Json json = {{"name", target.name}, {"type", to_string(target.type)}};
  if (target.type == TaskType::kMulticlass) json["classes"] = target.classes;
  if (target.type == TaskType::kRegression) {
    json["mean"] = target.mean;
    json["scale"] = target.scale;
    if (!target.element_offsets.empty()) json["element_offsets"] = target.element_offsets;
  }
  return json;
}

Target target_from(const Json& json) {
  const std::array types = {to_string(TaskType::kRegression), to_string(TaskType::kClassification),
                            to_string(TaskType::kMulticlass)};
  Target target{.name = json.at("name"),
                .type = enumerator_named<TaskType>(types, json.at("type"))};
  if (target.type == TaskType::kMulticlass) json.at("classes").get_to(target.classes);
  if (target.type == TaskType::kRegression) {
    target.mean = json.at("mean");
    target.scale = json.at("scale");
    if (json.contains("element_offsets")) json.at("element_offsets").get_to(target.element_offsets);
  }
  if (target.output_count() == 0) fail<FileError>("target \"{}\" has no classes", target.name);
  return target;
}

Json to_json(const Architecture& architecture, std::size_t members) {
  const NetworkOptions& options = architecture.options;
  Json json = {{"model", options.model},
               {"atom_features", architecture.atom_features},
               {"bond_features", architecture.bond_features},
               {"depth", options.depth},
               {"width", options.width},
               {"readout", kPoolings.at(static_cast<std::size_t>(options.readout.pooling))},
               {"readout_divisor", options.readout.divisor},
               {"head_layers", options.head_layers},
               {"head_width", options.head_width},
               {"dropout", options.dropout},
               {"members", members}};
  const Json special = {{"pair_features", architecture.pair_features},
                        {"attention_heads", options.attention_heads},
                        {"max_pair_distance", options.max_pair_distance},
                        {"cutoff", options.cutoff},
                        {"gaussians", options.gaussians}};
  for (const auto& [key, value] : special.items()) {
    if (value != 0) json[key] = value;
  }
  return json;
}

Json description_of(const ModelData& model) {
  Json targets = Json::array();
  for (const Target& target : model.architecture.targets) targets.push_back(to_json(target));
  Json featurization = {{"smiles_column", model.smiles_column},
                        {"choices", model.featurization.choices},
                        {"rdkit_version", model.featurization.rdkit_version},
                        {"reference_molecules", model.featurization.reference_molecules}};
  if (!model.elements.empty()) featurization["elements"] = model.elements;
  return {{"architecture", to_json(model.architecture, model.members.size())},
          {"targets", targets},
          {"featurization", featurization},
          {"training", model.training}};
}

Architecture architecture_from(const Json& json, const Json& targets) {
  Architecture architecture{
      .atom_features = json.at("atom_features"),
      .bond_features = json.at("bond_features"),
      .options = {.model = json.at("model"),
                  .depth = json.at("depth"),
                  .width = json.at("width"),
                  .readout = {.pooling = enumerator_named<Pooling>(kPoolings, json.at("readout")),
                              .divisor = json.at("readout_divisor")},
                  .head_layers = json.at("head_layers"),
                  .head_width = json.at("head_width"),
                  .dropout = json.at("dropout"),
                  .attention_heads = json.value("attention_heads", Index{0}),
                  .max_pair_distance = json.value("max_pair_distance", Index{0}),
                  .cutoff = json.value("cutoff", 0.0),
                  .gaussians = json.value("gaussians", Index{0})},
      .pair_features = json.value("pair_features", Index{0})};
  const bool has_geometry =
      representation_of(architecture.options.model) == Representation::kGeometry;
  for (const Json& target : targets) architecture.targets.push_back(target_from(target));
  for (const Target& target : architecture.targets) {
    if (!has_geometry && !target.element_offsets.empty()) {
      fail<FileError>("target \"{}\" has element offsets, which its model cannot use", target.name);
    }
  }
  if (architecture.targets.empty()) fail<FileError>("the model has no targets");
  return architecture;
}

std::string member_prefix(Index member) { return fmt::format("members.{}.", member); }

Parameters member_from(const TensorFile& file, Index member, const Architecture& architecture) {
  const std::string prefix = member_prefix(member);
  Parameters parameters;
  for (auto entry = file.tensors.lower_bound(prefix);
       entry != file.tensors.end() && entry->first.starts_with(prefix); ++entry) {
    const auto& [name, tensor] = *entry;
    if (!std::ranges::all_of(tensor.values<float>(), [](float x) { return std::isfinite(x); })) {
      fail<FileError>("tensor \"{}\" holds values that are not finite", name);
    }
    parameters.add(name.substr(prefix.size()), tensor);
  }
  const Network checks_names_and_shapes(Scope::existing(parameters), architecture);
  return parameters;
}

ModelData model_from(const TensorFile& file) {
  const auto section = [&](const std::string& key) {
    if (!file.metadata.contains(key)) fail<FileError>("the metadata has no \"{}\"", key);
    return Json::parse(file.metadata.at(key));
  };
  if (const Json format = section("format_version"); format != kModelFormatVersion) {
    fail<FileError>(
        "the model has format version {}, and molweave {} reads up to {}: upgrade molweave",
        format.dump(), version(), kModelFormatVersion);
  }
  const Json architecture = section("architecture");
  const Json featurization = section("featurization");
  ModelData model{.architecture = architecture_from(architecture, section("targets")),
                  .smiles_column = featurization.at("smiles_column"),
                  .elements = featurization.value("elements", std::set<int>())};
  featurization.at("choices").get_to(model.featurization.choices);
  featurization.at("rdkit_version").get_to(model.featurization.rdkit_version);
  featurization.at("reference_molecules").get_to(model.featurization.reference_molecules);
  section("training").get_to(model.training);
  const Index members = architecture.at("members");
  if (members < 1) fail<FileError>("the model has no networks");
  for (Index member = 0; member < members; ++member) {
    model.members.push_back(member_from(file, member, model.architecture));
  }
  return model;
}

// Names come from users' files; one that is not UTF-8 must not cost them a trained model.
std::string text_of(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string encode_model(const ModelData& model) {
  TensorFile file{.metadata = {{"format_version", std::to_string(kModelFormatVersion)}}};
  const Json description = description_of(model);
  for (const auto& [key, value] : description.items()) file.metadata[key] = text_of(value);
  for (Index member = 0; member < std::ssize(model.members); ++member) {
    const Parameters& parameters = model.members[member];
    for (ParameterId id = 0; id < parameters.size(); ++id) {
      file.tensors[member_prefix(member) + parameters.names()[id]] = parameters.values()[id];
    }
  }
  return encode_tensor_file(file);
}

ModelData decode_model(std::string_view bytes) {
  try {
    return model_from(decode_tensor_file(bytes));
  } catch (const Json::exception& error) {
    fail<FileError>("the model's header is malformed: {}", error.what());
  } catch (const InvalidArgument& error) {
    fail<FileError>("the model is inconsistent: {}", error.what());
  }
}

std::string describe_model(const ModelData& model) {
  Index weights = 0;
  for (const Parameters& member : model.members) {
    for (const Tensor& value : member.values()) weights += value.size();
  }
  Json json = {{"format_version", kModelFormatVersion}, {"parameters", weights}};
  json.update(description_of(model));
  return text_of(json, 2);
}

}  // namespace molweave::detail
