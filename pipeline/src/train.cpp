#include "molweave/pipeline/train.h"

#include <cmath>

#include "model_access.h"
#include "molweave/chem/features.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/runtime.h"
#include "molweave/io/detail/cell_text.h"
#include "molweave/train/detail/fit.h"
#include "scoring.h"
#include "training_set.h"

namespace molweave {
namespace {

using detail::TrainingSet;

void check_options(const TrainOptions& options) {
  constexpr Index kMostMembers = 256;
  detail::check_options(options.network);
  detail::check_schedule(options.schedule.fitted_to(1));
  if (options.ensemble_size < 1 || options.ensemble_size > kMostMembers) {
    detail::fail<InvalidArgument>("the ensemble size is {}; expected 1 to {}",
                                  options.ensemble_size, kMostMembers);
  }
}

void announce(const TrainingSet& set, std::span<const Target> targets) {
  std::map<TaskType, std::string> names_by_type;
  for (const Target& target : targets) {
    std::string& names = names_by_type[target.type];
    names += (names.empty() ? "" : ", ") + detail::in_quotes(target.name);
    for (const std::string& name : target.classes)
      names += (name == target.classes.front() ? ": " : " | ") + name;
  }
  for (const auto& [type, names] : names_by_type) {
    set.table().say(fmt::format("learning {} ({})", names, to_string(type)));
  }
  const RowCounts rows = set.counts();
  std::string message = fmt::format("rows: {} to train on, {} to validate, {} to test", rows.train,
                                    rows.validation, rows.test);
  if (rows.failed > 0) message += fmt::format(", {} failed", rows.failed);
  if (rows.unlabelled > 0) message += fmt::format(", {} without a label", rows.unlabelled);
  set.table().say(message);
}

// One ensemble's training, on one choice of rows.
class Round {
 public:
  // `number` is 0 for the round with rows held out, and 1 for the round on all rows.
  Round(const TrainingSet& set, const TrainOptions& options, Index number)
      : set_(set),
        options_(options),
        number_(number),
        train_rows_(number == 0 ? set.split().train : set.usable_rows()),
        schedule_(options.schedule.fitted_to(std::ssize(set.split().train))),
        batching_(detail::batch_options(options.network)),
        architecture_(detail::architecture_for(options.network, set.targets(train_rows_))),
        labels_(set.labels(architecture_.targets)) {
    if (has_geometry()) fit_element_offsets(architecture_.targets, examples(), train_rows_);
  }

  std::span<const Target> targets() const { return architecture_.targets; }

  // Member i stops after epochs[i] if that is given, and else at its best, which is appended.
  Model train(std::vector<Index>& epochs) const {
    detail::ModelData model{
        .architecture = architecture_,
        .featurization = detail::current_featurization(batching_.representation),
        .smiles_column = set_.table().smiles_column_name(),
        .elements = has_geometry() ? elements() : std::set<int>()};
    for (Index member = 0; member < options_.ensemble_size; ++member) {
      detail::FitJob job{.train_rows = train_rows_,
                         .schedule = schedule_,
                         .key = RandomKey(options_.seed).derive("member").derive(member)};
      if (member < std::ssize(epochs)) {
        job.stop_after = epochs[member];
      } else {
        job.validation_rows = set_.split().validation;
      }
      job.on_step = [&](const detail::FitProgress& step) { report(member, job, step); };
      detail::Fitted fitted = detail::fit(architecture_, examples(), job);
      model.members.push_back(std::move(fitted.parameters));
      if (!job.stop_after) epochs.push_back(fitted.epoch);
    }
    model.training = record(epochs);
    return detail::ModelAccess::wrap(std::move(model));
  }

  Scores score(const Model& model, std::span<const Index> rows) const {
    std::vector<Molecule> molecules;
    for (const Index row : rows) molecules.push_back(set_.molecules()[row]);
    return detail::score_predictions(
        targets(), Predictor(model, {.cache_mb = 0}).predict_molecules(molecules), rows, labels_);
  }

 private:
  bool has_geometry() const { return batching_.representation == Representation::kGeometry; }

  detail::Examples examples() const {
    return {.graphs =
                [this](std::span<const Index> rows) {
                  return make_batch(set_.molecules(), rows, batching_);
                },
            .atom_count = [this](Index row) { return std::ssize(set_.molecules()[row].atoms); },
            .labels = labels_};
  }

  std::set<int> elements() const {
    std::set<int> found;
    for (const Index row : train_rows_) {
      for (const Atom& atom : set_.molecules()[row].atoms) found.insert(atom.element);
    }
    return found;
  }

  void report(Index member, const detail::FitJob& job, const detail::FitProgress& step) const {
    if (!options_.on_progress) return;
    const Index networks = options_.ensemble_size * (options_.train_on_all ? 2 : 1);
    const Index finished = number_ * options_.ensemble_size + member;
    const auto epochs = static_cast<double>(job.stop_after.value_or(job.schedule.epochs));
    options_.on_progress({.fraction = (static_cast<double>(finished) + step.epochs_done / epochs) /
                                      static_cast<double>(networks),
                          .network = finished + 1,
                          .networks = networks,
                          .epoch = static_cast<Index>(std::ceil(step.epochs_done)),
                          .epochs = job.stop_after.value_or(schedule_.epochs),
                          .loss = step.loss,
                          .validation_loss = step.validation_loss});
  }

  // No dates, paths or test scores: the same rows and seed give the same file.
  std::map<std::string, std::string> record(std::span<const Index> epochs) const {
    const Schedule& schedule = schedule_;
    std::string kept;
    for (const Index epoch : epochs) kept += fmt::format("{}{}", kept.empty() ? "" : ", ", epoch);
    return {{"molweave_version", std::string(version())},
            {"rows", std::to_string(train_rows_.size())},
            {"seed", std::to_string(options_.seed)},
            {"epochs", std::to_string(schedule.epochs)},
            {"kept_epochs", kept},
            {"batch_size", std::to_string(schedule.batch_size)},
            {"optimizer", std::string(to_string(schedule.optimizer))},
            {"loss", std::string(to_string(schedule.loss))},
            {"decay", std::string(to_string(schedule.decay))},
            {"weight_decay", fmt::format("{}", schedule.weight_decay)},
            {"clip_norm", fmt::format("{}", schedule.clip_norm)},
            {"warmup_epochs", fmt::format("{}", schedule.warmup_epochs)},
            {"learning_rates", fmt::format("{}, {}, {}", schedule.initial_rate, schedule.peak_rate,
                                           schedule.final_rate)}};
  }

  const TrainingSet& set_;
  const TrainOptions& options_;
  Index number_;
  std::span<const Index> train_rows_;
  Schedule schedule_;
  BatchOptions batching_;
  detail::Architecture architecture_;
  std::vector<double> labels_;
};

}  // namespace

void TrainOptions::use_model(std::string_view model) {
  const Recipe recipe = default_recipe(model);
  network = recipe.network;
  schedule = recipe.schedule;
}

TrainResult train(const std::filesystem::path& data, const TrainOptions& options) {
  check_options(options);
  const TrainingSet set(data, options);
  const Round held_out(set, options, 0);
  announce(set, held_out.targets());

  std::vector<Index> epochs;
  Model model = held_out.train(epochs);
  Scores validation = held_out.score(model, set.split().validation);
  Scores test = held_out.score(model, set.split().test);
  if (options.train_on_all) model = Round(set, options, 1).train(epochs);
  return {std::move(model), std::move(validation), std::move(test), set.counts(), epochs};
}

}  // namespace molweave
