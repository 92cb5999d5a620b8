#include "chemprop/import.h"

#include <fstream>

#include "chemprop/converter.h"
#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {
namespace {

using Value = PickleValue;

std::vector<double> doubles_in(const Tensor& x) {
  return {x.values<float>().begin(), x.values<float>().end()};
}

// Of "mean", "sum" and "norm", or of the classes that are named after them.
ReadoutOptions readout_named(std::string_view name, const Value* divisor) {
  const std::string word = lowered(name.substr(0, name.find("Aggregation")));
  if (word == "mean") return {Pooling::kMean};
  if (word == "sum") return {Pooling::kSum};
  if (word != "norm") refuse_chemprop("the pooling " + in_quotes(name));
  return {Pooling::kScaledSum, divisor != nullptr ? divisor->as_number() : 100};
}

// Of prefixes(0), prefixes(1) and so on, those that have a weight.
std::vector<std::string> linear_layers(const ChempropConverter& converter,
                                       const std::function<std::string(Index)>& prefixes) {
  constexpr Index kMostLayers = 66;
  std::vector<std::string> layers;
  while (std::ssize(layers) < kMostLayers &&
         converter.has(prefixes(std::ssize(layers)) + ".weight")) {
    layers.push_back(prefixes(std::ssize(layers)));
  }
  return layers;
}

void read_block(const Value& block, const std::string& prefix, bool is_first,
                ChempropConverter& converter) {
  const std::string_view kind =
      block.find("cls") != nullptr ? block["cls"].short_name() : "BondMessagePassing";
  if (kind.starts_with("MAB")) refuse_chemprop(fmt::format("targets on atoms or bonds ({})", kind));
  if (kind != "BondMessagePassing" && kind != "AtomMessagePassing")
    refuse_chemprop("the encoder " + in_quotes(kind));
  NetworkOptions& network = converter.network;
  const NetworkOptions before = network;
  network.atom_messages = kind == "AtomMessagePassing";
  network.depth = block["depth"].as_integer();
  network.undirected = block.flag("undirected");
  network.activation = converter.nonlinearity(block["activation"], prefix + "tau.weight");
  converter.add_encoder(prefix);
  // Each encoder learns a PReLU slope of its own.
  network.component_slopes.push_back(network.activation.negative_slope);
  const auto shape = [](const NetworkOptions& x) {
    return std::tuple(x.atom_messages, x.depth, x.undirected, x.activation.kind, x.width,
                      x.message_bias);
  };
  if (!is_first && shape(network) != shape(before)) refuse_chemprop("encoders of different shapes");
}

void read_predictor(const Value& predictor, const Value* names, ChempropConverter& converter) {
  static const std::map<std::string_view, ChempropHead> kHeads = {
      {"RegressionFFN", ChempropHead::kValue},
      {"MveFFN", ChempropHead::kValueAndSpread},
      {"EvidentialFFN", ChempropHead::kValueAndSpread},
      {"QuantileFFN", ChempropHead::kQuantiles},
      {"BinaryClassificationFFN", ChempropHead::kBinary},
      {"BinaryDirichletFFN", ChempropHead::kBinary},
      {"MulticlassClassificationFFN", ChempropHead::kMulticlass},
      {"MulticlassDirichletFFN", ChempropHead::kMulticlass}};
  const std::string_view kind = predictor["cls"].short_name();
  if (!kHeads.contains(kind)) refuse_chemprop("the head " + in_quotes(kind));
  NetworkOptions& network = converter.network;
  network.dirichlet = kind.ends_with("DirichletFFN");
  const std::vector<std::string> layers = linear_layers(
      converter, [](Index k) { return fmt::format("predictor.ffn.{}.{}", k, k == 0 ? 0 : 2); });
  for (std::size_t k = 1; k < layers.size(); ++k) {
    const Nonlinearity own = converter.nonlinearity(predictor["activation"],
                                                    fmt::format("predictor.ffn.{}.0.weight", k));
    if (k > 1 && own != network.head_activation)
      refuse_chemprop("another activation in each layer");
    network.head_activation = own;
  }
  converter.add_head(layers, kHeads.at(kind), predictor["n_tasks"].as_integer(), names);
  if (converter.has("predictor.output_transform.mean")) {
    converter.scale_targets(doubles_in(converter.tensor("predictor.output_transform.mean")),
                            doubles_in(converter.tensor("predictor.output_transform.scale")));
  }
}

void read_version_2(const Value& root, ChempropConverter& converter) {
  const Value& settings = root["hyper_parameters"];
  NetworkOptions& network = converter.network;
  if (settings.find("message_passing") ==
      nullptr) {  // A bare encoder, which CheMeleon's authors pool by the mean.
    network.readout.pooling = Pooling::kMean;
    return read_block(settings, "", true, converter);
  }
  const Value& encoder = settings["message_passing"];
  if (const Value* blocks = encoder.find("blocks")) {
    network.components = encoder["n_components"].as_integer();
    network.shared_encoder = encoder.flag("shared");
    check_options(network);
    for (Index i = 0; i < (network.shared_encoder ? 1 : network.components); ++i) {
      read_block(blocks->item(i), fmt::format("message_passing.blocks.{}.", i), i == 0, converter);
    }
  } else {
    read_block(encoder, "message_passing.", true, converter);
  }
  network.readout =
      readout_named(settings["agg"]["cls"].short_name(), settings["agg"].find("norm"));
  if (converter.has("bn.weight")) converter.add_batch_norm();
  read_predictor(settings["predictor"], root.find("output_columns"), converter);
}

ChempropHead head_of_version_1(const Value& args) {
  const std::string_view type = args["dataset_type"].text;
  const std::string_view loss = args.flag("loss_function") ? args["loss_function"].text : "";
  if (loss == "dirichlet" || loss.starts_with("quantile"))
    refuse_chemprop("version 1's loss " + in_quotes(loss));
  if (type == "classification") return ChempropHead::kBinary;
  if (type == "multiclass") return ChempropHead::kMulticlass;
  if (type != "regression") refuse_chemprop("targets of the type " + in_quotes(type));
  return loss == "mve" || loss == "evidential" ? ChempropHead::kValueAndSpread
                                               : ChempropHead::kValue;
}

void read_version_1(const Value& root, ChempropConverter& converter) {
  const Value& args = root["args"];
  // With a bias, version 1's predictions depend on the other molecules of their batch.
  for (const char* option :
       {"reaction", "reaction_solvent", "is_atom_bond_targets", "features_generator",
        "features_path", "features_only", "phase_features_path", "atom_descriptors",
        "bond_descriptors", "bond_features_path", "atom_messages", "bias"}) {
    if (args.flag(option)) refuse_chemprop(fmt::format("version 1's --{}", option));
  }
  converter.preparation.hydrogens = args.flag("adding_h")     ? Hydrogens::kAdded
                                    : args.flag("explicit_h") ? Hydrogens::kKept
                                                              : Hydrogens::kImplicit;
  converter.preparation.ignore_stereo = false;
  NetworkOptions& network = converter.network;
  network.depth = args["depth"].as_integer();
  network.undirected = args.flag("undirected");
  network.components =
      args.flag("number_of_molecules") ? args["number_of_molecules"].as_integer() : 1;
  check_options(network);
  if (args.flag("aggregation")) {
    network.readout = readout_named(args["aggregation"].text, args.find("aggregation_norm"));
  } else {
    network.readout.pooling = Pooling::kMean;
  }
  const bool numbered = converter.has("encoder.encoder.0.W_i.weight");
  for (Index i = 0; i < network.components; ++i) {
    const std::string prefix =
        numbered ? fmt::format("encoder.encoder.{}.", i) : "encoder.encoder.";
    network.activation = converter.nonlinearity(args["activation"], prefix + "act_func.weight");
    network.component_slopes.push_back(network.activation.negative_slope);
    converter.add_encoder(prefix);
  }
  const std::string head = converter.has("readout.1.weight") ? "readout" : "ffn";
  const std::vector<std::string> layers =
      linear_layers(converter, [&](Index j) { return fmt::format("{}.{}", head, 3 * j + 1); });
  if (layers.size() > 1)
    network.head_activation = converter.nonlinearity(args["activation"], head + ".2.weight");
  converter.add_head(layers, head_of_version_1(args), std::ssize(args["task_names"].items),
                     &args["task_names"]);
  if (const Value* scaler = root.find("data_scaler"))
    converter.scale_targets(numbers_in((*scaler)["means"]), numbers_in((*scaler)["stds"]));
}

}  // namespace

ModelData import_chemprop(std::string_view bytes, const ChempropOptions& options) {
  try {
    const TorchFile file(bytes);
    const bool is_version_1 = file.root().find("args") != nullptr;
    if (!is_version_1 && file.root().find("hyper_parameters") == nullptr)
      throw FileError("a PyTorch file, but not one of Chemprop's");
    ChempropConverter converter(file);
    converter.preparation = {.hydrogens = options.hydrogens,
                             .ignore_stereo = options.ignore_stereo};
    (is_version_1 ? read_version_1 : read_version_2)(file.root(), converter);
    std::vector<double>& slopes = converter.network.component_slopes;
    if (std::ranges::count(slopes, slopes.front()) == std::ssize(slopes)) slopes.clear();
    ModelData model = converter.finish();
    model.training = {{"imported_from", is_version_1 ? "Chemprop 1" : "Chemprop 2"}};
    return model;
  } catch (const InvalidArgument& error) {
    fail<FileError>("the model is inconsistent: {}", error.what());
  }
}

// Chemprop writes FOLDER/config.toml, with lines such as "add-h = true", and puts its models in
// FOLDER/[replicate_R/]model_K/[checkpoints/].
std::string add_config(const std::filesystem::path& model, ChempropOptions& options) {
  std::error_code unresolved;
  std::filesystem::path folder = std::filesystem::weakly_canonical(model, unresolved).parent_path();
  for (const char* level : {"checkpoints", "model_", "replicate_"}) {
    if (folder.filename().string().starts_with(level)) folder = folder.parent_path();
  }
  std::ifstream config(folder / "config.toml");
  bool found = false;
  for (std::string line; std::getline(config, line);) {
    const std::string_view key = trimmed(std::string_view(line).substr(0, line.find('=')));
    found = found || key == "data-path";
    if (!lowered(trimmed(line)).ends_with("true")) continue;
    if (key == "add-h") options.hydrogens = Hydrogens::kAdded;
    if (key == "keep-h" && options.hydrogens != Hydrogens::kAdded)
      options.hydrogens = Hydrogens::kKept;
    if (key == "ignore-chirality") refuse_chemprop("--ignore-chirality");
    if (key == "ignore-stereo") options.ignore_stereo = true;
  }
  if (found)
    return "the handling of hydrogens and stereochemistry is read from " +
           (folder / "config.toml").string();
  if (options != ChempropOptions()) return {};
  return "Chemprop 2's files do not record --add-h, --keep-h or --ignore-stereo; if the model was "
         "trained with one, give it here too";
}

}  // namespace molweave::detail
