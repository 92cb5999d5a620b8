#include "molweave/pipeline/train.h"

#include <cmath>
#include <memory>

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/files.h"
#include "score_report.h"
#include "shared_flags.h"
#include "subcommands.h"
#include "training_progress.h"

namespace molweave::cli {
namespace {

struct TrainFlags {
  std::string data;
  std::string output;
  std::string checkpoint;
  TrainOptions options;
  std::vector<double> split_sizes = {0.8, 0.1, 0.1};
  Index seed = 0;
  bool json = false;
  std::string preset = "plain";  // The only one, and what TrainOptions starts as.
};

template <class Value>
std::vector<std::pair<std::string, Value>> by_name(std::initializer_list<Value> values) {
  std::vector<std::pair<std::string, Value>> choices;
  for (const Value value : values) choices.emplace_back(to_string(value), value);
  return choices;
}

void declare_data(Command& command, TrainFlags& flags) {
  TrainOptions& options = flags.options;
  command.group("Data");
  declare_input_options(command, options.input);
  command.columns("--target-columns", options.target_columns,
                  "What to predict [the only candidate]");
  command.choice("-t,--task-type", options.task_type,
                 {{"regression", TaskType::kRegression},
                  {"classification", TaskType::kClassification},
                  {"multiclass", TaskType::kMulticlass}},
                 "For all targets [detected for each]");
  command.columns("--positive-class", options.positive_classes,
                  "Of two classes, the one whose probability is predicted [detected]", "NAME");
  declare_descriptors(command, options.input);
  command.flag("--standardize", options.standardize,
               "Keep the largest fragment and neutralize it, also when predicting");
  command.choice("--split", options.split.method,
                 {{"random", SplitMethod::kRandom}, {"scaffold", SplitMethod::kScaffold}},
                 "How rows are held out");
  command.numbers("--split-sizes", flags.split_sizes,
                  "Training, validation and test shares [0.8 0.1 0.1]");
  command.text("--splits-column", "COLUMN", options.splits_column,
               "A column of train, val and test");
  command.exclusive("--splits-column", "--split");
  command.exclusive("--splits-column", "--split-sizes");
  command.flag("--train-on-all", options.train_on_all,
               "After scoring, train the final model on every row");
}

void declare_network(Command& command, TrainFlags& flags) {
  NetworkOptions& network = flags.options.network;
  command.group("Network");
  command.choice("--preset", flags.preset, {{"plain", "plain"}},
                 "One D-MPNN of Chemprop's size and schedule");
  const std::vector<std::string_view> models = model_names();
  command.choose("--model", {models.begin(), models.end()}, network.model,
                 "The kind of network; each has defaults of its own, and those shown are dmpnn's",
                 [&flags, models](std::size_t chosen) { flags.options.use_model(models[chosen]); });
  command.integer("--depth", network.depth, 1, 64, "Steps of message passing");
  command.integer("--message-hidden-dim", network.width, 1, 16384, "Size of a message");
  command.choice("--aggregation", network.readout.pooling,
                 {{"norm", Pooling::kScaledSum},
                  {"sum", Pooling::kSum},
                  {"mean", Pooling::kMean},
                  {"max", Pooling::kMax},
                  {"attention", Pooling::kAttention}},
                 "How atoms are pooled");
  command.number("--aggregation-norm", network.readout.divisor, 0.001, 1e6,
                 "What norm divides the sum by");
  command.integer("--ffn-num-layers", network.head_layers, 0, 64, "Hidden layers in the head");
  command.integer("--ffn-hidden-dim", network.head_width, 1, 16384, "Their size");
  command.number("--dropout", network.dropout, 0, 0.99, "Dropout rate; slows training");
  command.integer("--ensemble-size", flags.options.ensemble_size, 1, 256, "Networks to average");
  command.flag("--batch-norm", network.batch_norm, "Normalize the molecules' vectors");
  command.flag("--mpn-shared", network.shared_encoder,
               "One encoder for all the molecules of a row");
  command.text("--checkpoint", "FILE", flags.checkpoint,
               "A model or an encoder to fine-tune, which fixes the network");
  declare_chemprop_options(command, flags.options.chemprop);
  command.group("For some models only");
  command.flag("--message-bias", network.message_bias, "dmpnn: add a bias to messages");
  command.flag("--undirected", network.undirected, "dmpnn: average both directions of a bond");
  command.flag("--atom-messages", network.atom_messages, "dmpnn: pass messages between atoms");
  const auto own = [](std::string_view model) { return default_recipe(model).network; };
  command.integer(
      "--attention-heads", network.attention_heads, 1, 1024,
      fmt::format("gat: heads, which share the message [{}]", own("gat").attention_heads));
  command.integer("--max-pair-distance", network.max_pair_distance, 0, 1000,
                  fmt::format("weave: most bonds between paired atoms; 0 pairs all [{}]",
                              own("weave").max_pair_distance));
  command.number(
      "--cutoff", network.cutoff, 0.1, 1000,
      fmt::format("dtnn, schnet: reach of an interaction, in Å [{}]", own("schnet").cutoff));
  command.integer(
      "--gaussians", network.gaussians, 2, 1024,
      fmt::format("dtnn, schnet: size of an expanded distance [{}]", own("schnet").gaussians));
  for (const char* fixed :
       {"--preset", "--depth", "--message-hidden-dim", "--aggregation", "--aggregation-norm",
        "--batch-norm", "--message-bias", "--undirected", "--atom-messages", "--attention-heads",
        "--max-pair-distance", "--cutoff", "--gaussians"}) {
    command.exclusive("--checkpoint", fixed);
  }
}

void declare_schedule(Command& command, TrainFlags& flags) {
  Schedule& schedule = flags.options.schedule;
  command.group("Training");
  command.integer("--epochs", schedule.epochs, 1, 1'000'000,
                  "Passes over the data; the best is kept");
  command.integer("-b,--batch-size", schedule.batch_size, 1, 1'000'000, "Molecules in a step");
  command.number("--warmup-epochs", schedule.warmup_epochs, 0, 1e6,
                 "Epochs of rising learning rate");
  command.number("--init-lr", schedule.initial_rate, 1e-12, 1e6, "First learning rate");
  command.number("--max-lr", schedule.peak_rate, 1e-12, 1e6, "Learning rate after the warm-up");
  command.number("--final-lr", schedule.final_rate, 1e-12, 1e6, "Last learning rate");
  command.choice("--lr-decay", schedule.decay, by_name({Decay::kExponential, Decay::kLinear}),
                 "How the rate falls");
  command.choice("--optimizer", schedule.optimizer,
                 by_name({OptimizerKind::kAdam, OptimizerKind::kAdagrad, OptimizerKind::kShampoo}),
                 "The rule for a step");
  command.number("--weight-decay", schedule.weight_decay, 0, 1e3,
                 "Shrinks weights, apart from the gradient");
  command.number("--grad-clip", schedule.clip_norm, 0, 1e9,
                 "Largest norm of a gradient; 0 for any");
  command.choice("-l,--loss-function", schedule.loss,
                 by_name({RegressionLoss::kSquared, RegressionLoss::kAbsolute}), "For regression");
  command.flag("--resume", flags.options.resume,
               "Carry on from MODEL.state, which a broken run left");
  command.number("--save-every", flags.options.save_seconds, 0, 1e9,
                 "Seconds between saves of that state");
  command.integer("--seed", flags.seed, 0, kMostSeed, "Fixes the split and the weights");
}

void apply_split_sizes(const std::vector<double>& sizes, SplitOptions& split) {
  if (!(sizes[0] > 0 && sizes[1] >= 0 && sizes[2] >= 0 &&
        std::abs(sizes[0] + sizes[1] + sizes[2] - 1) < 1e-6)) {
    detail::fail<InvalidArgument>(
        "--split-sizes: {} {} {} must add up to 1, with none negative and the first positive",
        sizes[0], sizes[1], sizes[2]);
  }
  split.validation = sizes[1];
  split.test = sizes[2];
}

std::string report(const TrainResult& result, const TrainFlags& flags) {
  const RowCounts& rows = result.rows;
  if (flags.json) {
    const Json json = {{"test", to_json(result.test)},
                       {"validation", to_json(result.validation)},
                       {"rows",
                        {{"train", rows.train},
                         {"validation", rows.validation},
                         {"test", rows.test},
                         {"failed", rows.failed},
                         {"unlabelled", rows.unlabelled}}},
                       {"best_epochs", result.best_epochs}};
    return json.dump(2) + "\n";
  }
  if (rows.test > 0) return score_table("test scores", result.test);
  return rows.validation > 0 ? score_table("validation scores", result.validation) : "";
}

void run_training(TrainFlags& flags, Console& console) {
  TrainOptions& options = flags.options;
  apply_split_sizes(flags.split_sizes, options.split);
  options.seed = flags.seed;
  options.input.on_message = console.messages();
  options.checkpoint = flags.checkpoint;
  if (flags.output == "-")
    throw InvalidArgument("--output: a model needs a file; the scores go to standard output");
  // Nothing can be kept beside a device.
  std::error_code absent;
  if (!std::filesystem::exists(flags.output, absent) ||
      std::filesystem::is_regular_file(flags.output, absent)) {
    options.state_path = flags.output + ".state";
  }
  for (const std::string& output : {flags.output, options.state_path.string()}) {
    for (const std::string& input : {flags.data, flags.checkpoint})
      detail::check_distinct(output, input);
  }
  detail::OutputFile{flags.output};  // Fails now, not after the training, if it cannot be written.

  const TrainResult result = train_until_stopped(flags.data, options, console);
  result.model.save(flags.output);
  std::filesystem::remove(options.state_path, absent);
  console.message(
      fmt::format("wrote {} after {}", flags.output, format_duration(console.seconds_elapsed())));
  console.result(report(result, flags));
}

}  // namespace

Action train_command(Command& command) {
  const auto flags = std::make_shared<TrainFlags>();
  command.describe(
      "Train a model on a table of molecules and measurements",
      "  molweave train solubility.csv -o model.mw\n"
      "  molweave train tox.csv.gz -o model.mw --target-columns AhR p53 --split scaffold\n"
      "  molweave train logd.csv -o model.mw --ensemble-size 5 --train-on-all\n"
      "  molweave train energies.xyz -o model.mw --model schnet");
  command.required("DATA", flags->data, kTableHelp);
  command.required("-o,--output", flags->output, "Where to write the model");
  command.flag("--json", flags->json, "Print the scores as JSON");
  declare_data(command, *flags);
  declare_network(command, *flags);
  declare_schedule(command, *flags);
  return [flags](Console& console) { run_training(*flags, console); };
}

}  // namespace molweave::cli
