// One ensemble's training, on one choice of rows.
#pragma once

#include "journal.h"
#include "training_set.h"

namespace molweave::detail {

/// What a run trains, once its options, its table and any checkpoint have been put together.
struct TrainingPlan {
  NetworkOptions network;
  Preparation preparation;
  std::optional<ModelData> checkpoint;
};

class TrainingRound {
 public:
  /// `number` is 0 for the round with rows held out, and 1 for the round on all rows.
  TrainingRound(const TrainingSet& set, const TrainOptions& options, const TrainingPlan& plan,
                Index number);

  std::span<const Target> targets() const { return model_.architecture.targets; }
  const Labels& labels() const { return labels_; }
  /// All that the result depends on.
  Journal::Identity identity() const;

  /// Member i stops after epochs[i] if that is given, and else at its best, which is appended.
  Model train(Journal& journal, std::vector<Index>& epochs) const;
  Scores score(const Model& model, std::span<const Index> rows) const;

 private:
  void take_from_checkpoint(const ModelData& checkpoint);
  Examples examples() const;
  void report(Index network, const FitJob& job, const FitProgress& step) const;
  std::map<std::string, std::string> settings() const;

  const TrainingSet& set_;
  const TrainOptions& options_;
  Index number_;
  std::span<const Index> train_rows_;
  Schedule schedule_;
  BatchOptions batching_;
  ModelData model_;  // Without members.
  std::vector<Parameters> starts_;
  Labels labels_;
};

}  // namespace molweave::detail
