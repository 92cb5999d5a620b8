#include "chemprop/converter.h"

#include "model_access.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/shaping.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {
namespace {

FeatureSet features_of_size(Index atom, Index bond) {
  for (const FeatureSet set : {FeatureSet::kChempropV2, FeatureSet::kChempropV1,
                               FeatureSet::kOrganic, FeatureSet::kRigr}) {
    if (atom_feature_count(set) == atom && bond_feature_count(set) == bond) return set;
  }
  if (bond == 28 || bond == 4) refuse_chemprop("reactions");
  refuse_chemprop(fmt::format("extra atom or bond features ({} and {} in all)", atom, bond));
}

}  // namespace

void refuse_chemprop(std::string_view what) {
  fail<FileError>("this Chemprop model uses {}, which molweave does not support", what);
}

ChempropConverter::ChempropConverter(const TorchFile& file)
    : file_(file), state_(file.root()["state_dict"]) {}

// Ours are [inputs, outputs].
Tensor ChempropConverter::weight(const std::string& layer) const {
  return transpose(tensor(layer + ".weight"));
}

Nonlinearity ChempropConverter::nonlinearity(const PickleValue& activation,
                                             const std::string& slope_key) const {
  using Kind = Nonlinearity::Kind;
  // An enumerator of Chemprop's own is stored as a call with its value.
  const bool is_enumerator = activation.short_name() == "Activation";
  const std::string name = lowered((is_enumerator ? activation.item(0) : activation).short_name());
  const auto setting = [&](std::string_view key, double usual) {
    return activation.find(key) != nullptr ? activation[key].as_number() : usual;
  };
  if (name == "relu") return {};
  if (name == "leakyrelu")
    return {Kind::kRelu, setting("negative_slope", 0.1)};  // Chemprop's slope for the name.
  if (name == "prelu" && tensor(slope_key).size() == 1)
    return {Kind::kRelu, tensor(slope_key).item()};
  if (name == "tanh") return {Kind::kTanh};
  if (name == "elu" && setting("alpha", 1) == 1) return {Kind::kElu};
  if (name == "gelu" &&
      (activation.find("approximate") == nullptr || activation["approximate"].text == "none"))
    return {Kind::kGelu};
  refuse_chemprop("the activation " + in_quotes(name));
}

void ChempropConverter::add_encoder(const std::string& prefix) {
  if (has(prefix + "W_d.weight")) refuse_chemprop("extra atom descriptors");
  const Tensor input = weight(prefix + "W_i");
  const Tensor message = weight(prefix + "W_h");
  const Tensor output = weight(prefix + "W_o");
  const Index width = network.width = input.dim(1);
  const Index atom = output.dim(0) - width;
  const FeatureSet features =
      features_of_size(atom, network.atom_messages ? message.dim(0) - width : input.dim(0) - atom);
  if (encoders_ > 0 && features != preparation.features)
    refuse_chemprop("other features for each component");
  preparation.features = features;

  const std::string scope = encoder_name(encoders_++) + ".";
  parameters_.add(scope + "input.weight", input);
  parameters_.add(scope + "message.weight", slice(message, 0, 0, width));
  if (network.atom_messages)
    parameters_.add(scope + "bond_message.weight", slice(message, 0, width, message.dim(0)));
  network.message_bias = has(prefix + "W_i.bias");
  if (network.message_bias) {
    parameters_.add(scope + "input.bias", tensor(prefix + "W_i.bias"));
    parameters_.add(scope + "message.bias", tensor(prefix + "W_h.bias"));
  }
  parameters_.add(scope + "output.atom_weight", slice(output, 0, 0, atom));
  parameters_.add(scope + "output.weight", slice(output, 0, atom, atom + width));
  parameters_.add(scope + "output.bias", tensor(prefix + "W_o.bias"));
}

void ChempropConverter::add_batch_norm() {
  network.batch_norm = true;
  for (const auto& [ours, theirs] : {std::pair("norm.gamma", "bn.weight"),
                                     {"norm.beta", "bn.bias"},
                                     {"norm.mean", "bn.running_mean"},
                                     {"norm.variance", "bn.running_var"}}) {
    parameters_.add(ours, tensor(theirs));
  }
}

void ChempropConverter::add_head(const std::vector<std::string>& layers, ChempropHead head,
                                 Index tasks, const PickleValue* names) {
  if (layers.empty()) throw FileError("the model has no feed-forward layers");
  if (weight(layers.front()).dim(0) != network.width * network.components)
    refuse_chemprop("extra molecule descriptors");
  const Index outputs = weight(layers.back()).dim(1);
  if (tasks < 1 || outputs % tasks != 0)
    fail<FileError>("{} outputs do not fit {} tasks", outputs, tasks);
  network.head_layers = std::ssize(layers) - 1;
  for (Index number = 0; number <= network.head_layers; ++number) {
    const auto add = [&](std::string_view part, Tensor values) {
      const auto block = [&](Index which) {
        return slice(values, -1, which * tasks, (which + 1) * tasks);
      };
      if (number < network.head_layers) {
        if (number > 0 && values.dim(-1) != network.head_width)
          refuse_chemprop("hidden layers of different sizes");
        network.head_width = values.dim(-1);
      } else if (head == ChempropHead::kValueAndSpread) {
        values = block(0);
      } else if (head == ChempropHead::kQuantiles) {
        values = (block(0) + block(1)) / 2;
      }
      parameters_.add(fmt::format("head.{}.{}", number, part), values);
    };
    add("weight", weight(layers[number]));
    add("bias", tensor(layers[number] + ".bias"));
  }
  if (head == ChempropHead::kValueAndSpread || head == ChempropHead::kQuantiles ||
      network.dirichlet) {
    notes_.emplace_back("the model also estimates its uncertainty, which molweave does not report");
  }

  const bool named = names != nullptr && std::ssize(names->items) == tasks;
  for (Index task = 0; task < tasks; ++task) {
    Target& target = targets_.emplace_back();
    target.name = named ? std::string(names->item(task).text) : fmt::format("target_{}", task);
    if (head == ChempropHead::kBinary) target.type = TaskType::kClassification;
    if (head != ChempropHead::kMulticlass) continue;
    target.type = TaskType::kMulticlass;
    for (Index number = 0; number < outputs / tasks; ++number)
      target.classes.push_back(std::to_string(number));
  }
}

void ChempropConverter::scale_targets(std::span<const double> means,
                                      std::span<const double> scales) {
  if (means.size() != targets_.size() || scales.size() != targets_.size())
    throw FileError("the targets' scaling does not fit them");
  for (std::size_t task = 0; task < targets_.size(); ++task) {
    if (targets_[task].type != TaskType::kRegression) continue;
    targets_[task].mean = means[task];
    targets_[task].scale = scales[task];
  }
}

ModelData ChempropConverter::finish() {
  check_options(network);
  ModelData model{
      .architecture = architecture_for(network, std::move(targets_), preparation.features),
      .members = {parameters_},
      .featurization = {.choices = feature_choices(Representation::kBonds, preparation)},
      .notes = std::move(notes_)};
  if (!model.architecture.targets.empty()) check_model(model);
  return model;
}

}  // namespace molweave::detail
