#include "molweave/pipeline/train.h"

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"
#include "training_round.h"

namespace molweave {
namespace {

using detail::TrainingPlan;
using detail::TrainingSet;

void check_options(const TrainOptions& options) {
  constexpr Index kMostMembers = 256;
  detail::check_options(options.network);
  detail::check_schedule(options.schedule.fitted_to(1));
  if (options.ensemble_size < 1 || options.ensemble_size > kMostMembers) {
    detail::fail<InvalidArgument>("the ensemble size is {}; expected 1 to {}",
                                  options.ensemble_size, kMostMembers);
  }
  if (options.resume && options.state_path.empty())
    throw InvalidArgument("resuming needs a state_path");
}

TrainingPlan plan_training(const TrainOptions& options) {
  TrainingPlan plan{options.network};
  NetworkOptions& network = plan.network;
  if (!options.checkpoint.empty()) {
    const detail::ModelData& start =
        plan.checkpoint.emplace(detail::load_model_data(options.checkpoint, options.chemprop));
    for (const std::string& note : start.notes) {
      if (options.input.on_message) options.input.on_message("warning: " + note);
    }
    if (const std::string& model = start.architecture.options.model; model != network.model) {
      detail::fail<InvalidArgument>("{0} is a {1} model, so it needs --model {1}",
                                    options.checkpoint.string(), model);
    }
    plan.preparation = preparation_of(start);
    network = start.architecture.options;
    network.dropout = options.network.dropout;
    network.shared_encoder =
        network.shared_encoder || (network.components == 1 && options.network.shared_encoder);
    const NetworkOptions usual = default_recipe(network.model).network;
    if (options.network.head_layers != usual.head_layers)
      network.head_layers = options.network.head_layers;
    if (options.network.head_width != usual.head_width)
      network.head_width = options.network.head_width;
  } else if (options.chemprop != ChempropOptions()) {
    throw InvalidArgument(
        "--add-h, --keep-h and --ignore-stereo describe a Chemprop checkpoint, and there is none");
  }
  plan.preparation.standardize = plan.preparation.standardize || options.standardize;
  network.components =
      std::max<Index>(std::ssize(options.input.smiles_columns), network.components);
  detail::check_options(network);
  return plan;
}

void announce(const TrainingSet& set, std::span<const Target> targets) {
  std::map<TaskType, std::string> names_by_type;
  for (const Target& target : targets) {
    std::string& names = names_by_type[target.type];
    names += (names.empty() ? "" : ", ") + detail::in_quotes(target.name);
    if (target.classes.empty()) continue;
    names +=
        target.type == TaskType::kMulticlass
            ? ": " + detail::quoted_list(target.classes)
            : fmt::format(": the probability of {}, not {}", detail::in_quotes(target.classes[1]),
                          detail::in_quotes(target.classes[0]));
  }
  for (const auto& [type, names] : names_by_type)
    set.table().say(fmt::format("learning {} ({})", names, to_string(type)));
  const RowCounts rows = set.counts();
  std::string message = fmt::format("rows: {} to train on, {} to validate, {} to test", rows.train,
                                    rows.validation, rows.test);
  if (rows.failed > 0) message += fmt::format(", {} failed", rows.failed);
  if (rows.unlabelled > 0) message += fmt::format(", {} without a label", rows.unlabelled);
  set.table().say(message);
}

}  // namespace

void TrainOptions::use_model(std::string_view model) {
  const Recipe recipe = default_recipe(model);
  network = recipe.network;
  schedule = recipe.schedule;
}

TrainResult train(const std::filesystem::path& data, const TrainOptions& options) {
  check_options(options);
  const TrainingPlan plan = plan_training(options);
  const TrainingSet set(data, options,
                        {representation_of(plan.network.model), plan.network.components},
                        plan.preparation);
  const detail::TrainingRound held_out(set, options, plan, 0);
  announce(set, held_out.targets());
  audit(set, held_out.targets(), held_out.labels());

  detail::Journal journal(
      options, options.state_path.empty() ? detail::Journal::Identity() : held_out.identity());
  std::vector<Index> epochs;
  Model model = held_out.train(journal, epochs);
  Scores validation = held_out.score(model, set.split().validation);
  Scores test = held_out.score(model, set.split().test);
  if (options.train_on_all)
    model = detail::TrainingRound(set, options, plan, 1).train(journal, epochs);
  return {std::move(model), std::move(validation), std::move(test), set.counts(), epochs};
}

}  // namespace molweave
