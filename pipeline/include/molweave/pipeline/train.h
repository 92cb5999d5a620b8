// Trains a property model on a table of molecules.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "molweave/chem/split.h"
#include "molweave/models/recipe.h"
#include "molweave/pipeline/input.h"
#include "molweave/pipeline/model.h"
#include "molweave/train/metrics.h"

namespace molweave {

struct TrainProgress {
  double fraction = 0;  ///< Of all the training, from 0 to 1.
  Index network = 1;    ///< The one being trained, from 1, of `networks`.
  Index networks = 1;
  Index epoch = 1;  ///< From 1, of `epochs`.
  Index epochs = 1;
  double loss = 0;  ///< Mean over this epoch so far; regression targets are scaled to unit spread.
  std::optional<double> validation_loss;  ///< After the last whole epoch.
};

struct TrainOptions {
  InputOptions input;
  /// May be empty if the table has just one column that could be a target.
  std::vector<std::string> target_columns;
  /// For all targets. By default each is detected: two whole numbers or words are binary, and more
  /// words are classes.
  std::optional<TaskType> task_type;
  /// Of two named classes, the one whose probability is predicted. By default, that which sounds
  /// like "active", or else the later.
  std::vector<std::string> positive_classes;
  bool standardize = false;  ///< As in Preparation.

  SplitOptions split;
  /// A column of "train", "val" and "test" that replaces `split`.
  std::string splits_column;
  /// After scoring, train again on every row, for as many epochs as validation chose, and return
  /// that model. The scores stay those of the model that had rows held out.
  bool train_on_all = false;

  NetworkOptions network;
  Schedule schedule;
  Index ensemble_size = 1;  ///< Networks that start from different weights and are averaged.
  std::uint64_t seed = 0;   ///< Fixes the split and the weights, at any thread count.

  /// A model or a bare encoder, ours or Chemprop's, to start from. It gives the features and the
  /// network, but for the dropout, and for sizes of the head that are not the defaults.
  /// `network.model` must name its model.
  std::filesystem::path checkpoint;
  ChempropOptions chemprop;

  /// If set, the state of the training is saved here every `save_seconds`, and when `on_progress`
  /// throws. Remove the file once the model is safe.
  std::filesystem::path state_path;
  double save_seconds = 10;
  /// Carry on from that file, if it is there, to the very result of an unbroken run.
  bool resume = false;

  /// Called after each step, on the caller's thread. An exception from it stops the training.
  std::function<void(const TrainProgress&)> on_progress;

  /// Sets `network` and `schedule` to default_recipe(model). Change them afterwards.
  void use_model(std::string_view model);
};

struct RowCounts {
  Index train = 0;
  Index validation = 0;
  Index test = 0;
  Index failed = 0;      ///< Left out for want of a molecule.
  Index unlabelled = 0;  ///< Left out for want of any label.
};

struct TrainResult {
  Model model;
  Scores validation;
  Scores test;  ///< Test rows influence nothing else.
  RowCounts rows;
  std::vector<Index> best_epochs;  ///< For each network, the epoch that was kept.
};

/// Throws InvalidArgument for bad options, FileError with the place and cause for bad data, and
/// Error if the training diverges. Rows whose molecules fail are reported and left out.
TrainResult train(const std::filesystem::path& data, const TrainOptions& options = {});

}  // namespace molweave
