#include "molweave/models/detail/model_data.h"

#include <nlohmann/json.hpp>

#include <array>
#include <cmath>

#include "json_text.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/runtime.h"
#include "molweave/models/detail/safetensors.h"
#include "molweave/models/recipe.h"

namespace molweave::detail {
namespace {

using Json = nlohmann::ordered_json;

// In the order of the enumerators.
constexpr std::array<std::string_view, 5> kPoolings = {"sum", "mean", "scaled_sum", "max",
                                                       "attention"};

constexpr std::array<std::string_view, 4> kActivations = {"relu", "tanh", "gelu", "elu"};

template <class Enum, std::size_t kCount>
Enum enumerator_named(const std::array<std::string_view, kCount>& names, const Json& name) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end())
    fail<FileError>("{} is not a setting that this version knows", name.dump());
  return static_cast<Enum>(found - names.begin());
}

Json to_json(const Target& target) {
  Json json = {{"name", target.name}, {"type", to_string(target.type)}};
  if (!target.classes.empty()) json["classes"] = target.classes;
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
  if (json.contains("classes")) json.at("classes").get_to(target.classes);
  if (target.type != TaskType::kMulticlass && !target.classes.empty() &&
      (target.type == TaskType::kRegression || target.classes.size() != 2)) {
    fail<FileError>("target \"{}\" cannot have {} classes", target.name, target.classes.size());
  }
  if (target.type == TaskType::kRegression) {
    target.mean = json.at("mean");
    target.scale = json.at("scale");
    if (json.contains("element_offsets")) json.at("element_offsets").get_to(target.element_offsets);
  }
  if (target.output_count() == 0) fail<FileError>("target \"{}\" has no classes", target.name);
  return target;
}

// Settings that a file holds only if they are not NetworkOptions' defaults.
template <class Options, class Visit>
void for_each_optional_setting(Options& options, const Visit& visit) {
  visit("attention_heads", options.attention_heads);
  visit("max_pair_distance", options.max_pair_distance);
  visit("cutoff", options.cutoff);
  visit("gaussians", options.gaussians);
  visit("components", options.components);
  visit("shared_encoder", options.shared_encoder);
  visit("batch_norm", options.batch_norm);
  visit("dirichlet", options.dirichlet);
  visit("message_bias", options.message_bias);
  visit("undirected", options.undirected);
  visit("atom_messages", options.atom_messages);
  visit("activation", options.activation.kind);
  visit("negative_slope", options.activation.negative_slope);
  visit("component_slopes", options.component_slopes);
  visit("head_activation", options.head_activation.kind);
  visit("head_negative_slope", options.head_activation.negative_slope);
}

Json optional_settings(const NetworkOptions& options) {
  Json json;
  for_each_optional_setting(options, [&]<class T>(const char* key, const T& value) {
    if constexpr (std::is_enum_v<T>) {
      json[key] = kActivations.at(static_cast<std::size_t>(value));
    } else {
      json[key] = value;
    }
  });
  return json;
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
  if (architecture.pair_features != 0) json["pair_features"] = architecture.pair_features;
  const Json usual = optional_settings({});
  const Json own = optional_settings(options);
  for (const auto& [key, value] : own.items()) {
    if (value != usual.at(key)) json[key] = value;
  }
  for (const auto& [name, mean, scale] : architecture.descriptors) {
    json["descriptors"].push_back({{"name", name}, {"mean", mean}, {"scale", scale}});
  }
  return json;
}

Json description_of(const ModelData& model) {
  Json targets = Json::array();
  for (const Target& target : model.architecture.targets) targets.push_back(to_json(target));
  Json featurization = {
      {"smiles_column", model.smiles_columns.empty() ? "" : model.smiles_columns.front()},
      {"choices", model.featurization.choices},
      {"rdkit_version", model.featurization.rdkit_version},
      {"reference_molecules", model.featurization.reference_molecules}};
  if (model.smiles_columns.size() > 1) featurization["smiles_columns"] = model.smiles_columns;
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
                  .dropout = json.at("dropout")},
      .pair_features = json.value("pair_features", Index{0})};
  for_each_optional_setting(architecture.options, [&]<class T>(const char* key, T& value) {
    if (!json.contains(key)) return;
    if constexpr (std::is_enum_v<T>) {
      value = enumerator_named<T>(kActivations, json.at(key));
    } else {
      json.at(key).get_to(value);
    }
  });
  for (const Json& descriptor : json.value("descriptors", Json::array())) {
    architecture.descriptors.push_back(
        {descriptor.at("name"), descriptor.at("mean"), descriptor.at("scale")});
  }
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

ModelData model_from(const TensorFile& file) {
  if (file.metadata.contains("state_version"))
    throw FileError("not a model, but the state of a training; see --resume");
  const auto section = [&](const std::string& key) {
    if (!file.metadata.contains(key)) fail<FileError>("the metadata has no \"{}\"", key);
    return parse_json(file.metadata.at(key));
  };
  if (const Json format = section("format_version"); format != kModelFormatVersion) {
    fail<FileError>(
        "the model has format version {}, and molweave {} reads up to {}: upgrade molweave",
        format.dump(), version(), kModelFormatVersion);
  }
  const Json architecture = section("architecture");
  const Json featurization = section("featurization");
  ModelData model{.architecture = architecture_from(architecture, section("targets")),

                  .elements = featurization.value("elements", std::set<int>())};
  if (featurization.contains("smiles_columns")) {
    featurization.at("smiles_columns").get_to(model.smiles_columns);
  } else if (const std::string name = featurization.at("smiles_column"); !name.empty()) {
    model.smiles_columns = {name};
  }
  featurization.at("choices").get_to(model.featurization.choices);
  featurization.at("rdkit_version").get_to(model.featurization.rdkit_version);
  featurization.at("reference_molecules").get_to(model.featurization.reference_molecules);
  section("training").get_to(model.training);
  const Index members = architecture.at("members");
  constexpr Index kMostMembers = 256;
  if (members < 1 || members > kMostMembers) fail<FileError>("the model has {} networks", members);
  for (Index member = 0; member < members; ++member)
    model.members.push_back(parameters_under(file, member_prefix(member)));
  check_model(model);
  return model;
}

// Names come from users' files; one that is not UTF-8 must not cost them a trained model.
std::string text_of(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

void check_model(const ModelData& model) {
  for (const Parameters& member : model.members) {
    for (ParameterId id = 0; id < member.size(); ++id) {
      if (std::ranges::all_of(member.values()[id].values<float>(),
                              [](float x) { return std::isfinite(x); }))
        continue;
      fail<FileError>("tensor \"{}\" holds values that are not finite", member.names()[id]);
    }
    const Network checks_names_and_shapes(Scope::existing(member), model.architecture);
  }
  for (const Target& target : model.architecture.targets) {
    if (!std::isfinite(target.mean + target.scale))
      fail<FileError>("target \"{}\" has no finite scale", target.name);
  }
  if (!model.smiles_columns.empty() &&
      std::ssize(model.smiles_columns) != model.architecture.options.components) {
    throw FileError("the model does not name a column for each of its molecules");
  }
}

std::string encode_model(const ModelData& model) {
  TensorFile file{.metadata = {{"format_version", std::to_string(kModelFormatVersion)}}};
  const Json description = description_of(model);
  for (const auto& [key, value] : description.items()) file.metadata[key] = text_of(value);
  for (Index member = 0; member < std::ssize(model.members); ++member) {
    add_parameters(file, member_prefix(member), model.members[member]);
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
