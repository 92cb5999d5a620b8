#include "training_round.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>

#include "molweave/core/runtime.h"
#include "scoring.h"

namespace molweave::detail {

TrainingRound::TrainingRound(const TrainingSet& set, const TrainOptions& options,
                             const TrainingPlan& plan, Index number)
    : set_(set),
      options_(options),
      number_(number),
      train_rows_(number == 0 ? set.split().train : set.usable_rows()),
      schedule_(options.schedule.fitted_to(std::ssize(set.split().train))),
      batching_(batch_options(plan.network, plan.preparation.features)) {
  model_.architecture =
      architecture_for(plan.network, set.targets(train_rows_), plan.preparation.features);
  model_.architecture.descriptors = set.descriptors(train_rows_);
  model_.featurization = current_featurization(batching_.representation, plan.preparation);
  model_.smiles_columns = set.table().smiles_column_names();
  const bool has_geometry = batching_.representation == Representation::kGeometry;
  for (const Index row : has_geometry ? train_rows_ : std::span<const Index>()) {
    for (const Atom& atom : set.data().molecules[row].atoms) model_.elements.insert(atom.element);
  }
  if (plan.checkpoint) take_from_checkpoint(*plan.checkpoint);
  labels_ = set.labels(targets());
  const auto has_offsets = [](const Target& target) { return !target.element_offsets.empty(); };
  if (has_geometry && std::ranges::none_of(targets(), has_offsets))
    fit_element_offsets(model_.architecture.targets, examples(), train_rows_);
}

// The last layer, and the scaling that it was trained for, carry over only to the same targets, and
// for a model that reads coordinates, only if it knows every element.
void TrainingRound::take_from_checkpoint(const ModelData& checkpoint) {
  Architecture& architecture = model_.architecture;
  const bool same_targets =
      std::ranges::includes(checkpoint.elements, model_.elements) &&
      std::ranges::equal(architecture.targets, checkpoint.architecture.targets,
                         [](const Target& a, const Target& b) {
                           return a.name == b.name && a.type == b.type && a.classes == b.classes;
                         });
  if (same_targets) architecture.targets = checkpoint.architecture.targets;
  if (std::ranges::equal(architecture.descriptors, checkpoint.architecture.descriptors, {},
                         &Descriptor::name, &Descriptor::name)) {
    architecture.descriptors = checkpoint.architecture.descriptors;
  }
  if (same_targets) model_.elements = checkpoint.elements;
  const std::string last_layer =
      fmt::format("head.{}.", checkpoint.architecture.options.head_layers);
  const std::string first_encoder = encoder_name(0) + ".";
  for (const Parameters& member : checkpoint.members) {
    Parameters& start = starts_.emplace_back();
    for (ParameterId id = 0; id < member.size(); ++id) {
      const std::string& name = member.names()[id];
      if (same_targets || !name.starts_with(last_layer)) start.add(name, member.values()[id]);
      // Components that the checkpoint lacks start from its first.
      for (Index component = checkpoint.architecture.options.components;
           component < architecture.options.components; ++component) {
        if (name.starts_with(first_encoder))
          start.add(encoder_name(component) + name.substr(first_encoder.size() - 1),
                    member.values()[id]);
      }
    }
  }
}

Examples TrainingRound::examples() const {
  return {
      .inputs =
          [this](std::span<const Index> rows) {
            return set_.data().inputs(model_.architecture, batching_, rows);
          },
      .atom_count = [this](Index row) { return set_.data().atom_count(model_.architecture, row); },
      .labels = labels_.values,
      .bounds = labels_.bounds};
}

Model TrainingRound::train(Journal& journal, std::vector<Index>& epochs) const {
  ModelData model = model_;
  for (Index member = 0; member < options_.ensemble_size; ++member) {
    const Index network = number_ * options_.ensemble_size + member;
    FitJob job{.train_rows = train_rows_,
               .schedule = schedule_,
               .key = RandomKey(options_.seed).derive("member").derive(member)};
    if (member < std::ssize(epochs)) {
      job.stop_after = epochs[member];
    } else {
      job.validation_rows = set_.split().validation;
    }
    if (!starts_.empty()) job.start = &starts_[member % starts_.size()];
    job.on_step = [&](const FitProgress& step) { report(network, job, step); };
    Fitted fitted = journal.fit(network, model.architecture, examples(), job);
    model.members.push_back(std::move(fitted.parameters));
    if (!job.stop_after) epochs.push_back(fitted.epoch);
  }
  // No dates, paths or test scores: the same rows and seed give the same file.
  model.training = settings();
  model.training["molweave_version"] = version();
  model.training["kept_epochs"] = fmt::format("{}", fmt::join(epochs, ", "));
  if (!starts_.empty()) model.training["started_from"] = "a checkpoint";
  return ModelAccess::wrap(std::move(model));
}

Scores TrainingRound::score(const Model& model, std::span<const Index> rows) const {
  const auto rows_of = [&]<class T>(std::span<const T> all) {
    const Index width = std::ssize(all) / set_.records().size();
    std::vector<T> picked;
    for (const Index row : rows)
      picked.insert(picked.end(), all.begin() + row * width, all.begin() + (row + 1) * width);
    return picked;
  };
  const Predictor predictor(model, {.cache_mb = 0});
  return score_predictions(
      targets(),
      predictor.predict_molecules(rows_of(set_.data().molecules), rows_of(set_.data().descriptors)),
      rows, labels_.exact());
}

void TrainingRound::report(Index network, const FitJob& job, const FitProgress& step) const {
  if (!options_.on_progress) return;
  const Index networks = options_.ensemble_size * (options_.train_on_all ? 2 : 1);
  const Index epochs = job.stop_after.value_or(schedule_.epochs);
  options_.on_progress(
      {.fraction = (static_cast<double>(network) + step.epochs_done / static_cast<double>(epochs)) /
                   static_cast<double>(networks),
       .network = network + 1,
       .networks = networks,
       .epoch = static_cast<Index>(std::ceil(step.epochs_done)),
       .epochs = epochs,
       .loss = step.loss,
       .validation_loss = step.validation_loss});
}

std::map<std::string, std::string> TrainingRound::settings() const {
  return {{"rows", std::to_string(train_rows_.size())},
          {"seed", std::to_string(options_.seed)},
          {"epochs", std::to_string(schedule_.epochs)},
          {"batch_size", std::to_string(schedule_.batch_size)},
          {"optimizer", std::string(to_string(schedule_.optimizer))},
          {"loss", std::string(to_string(schedule_.loss))},
          {"decay", std::string(to_string(schedule_.decay))},
          {"weight_decay", fmt::format("{}", schedule_.weight_decay)},
          {"clip_norm", fmt::format("{}", schedule_.clip_norm)},
          {"warmup_epochs", fmt::format("{}", schedule_.warmup_epochs)},
          {"learning_rates", fmt::format("{}, {}, {}", schedule_.initial_rate, schedule_.peak_rate,
                                         schedule_.final_rate)}};
}

Journal::Identity TrainingRound::identity() const {
  RandomKey data;
  for (const Index row : set_.usable_rows()) {
    for (Index column = 0; column < set_.records().width(row); ++column)
      data = data.derive(set_.records().cell(row, column));
  }
  RandomKey split;
  for (const Index row : set_.split().train) split = split.derive(row);
  for (const Index row : set_.split().validation) split = split.derive(-row);
  RandomKey weights;
  for (const Parameters& start : starts_) {
    for (const Tensor& value : start.values()) {
      for (const float x : value.values<float>()) weights = weights.derive(std::bit_cast<Id>(x));
    }
  }
  Journal::Identity identity = settings();
  identity["data"] = std::to_string(data.bits(0));
  identity["split"] = std::to_string(split.bits(0));
  identity["checkpoint"] = std::to_string(weights.bits(0));
  identity["ensemble"] = fmt::format("{}, {}", options_.ensemble_size, options_.train_on_all);
  identity["network or targets"] = describe_model({.architecture = model_.architecture,
                                                   .featurization = {model_.featurization.choices},
                                                   .smiles_columns = model_.smiles_columns});
  return identity;
}

}  // namespace molweave::detail
