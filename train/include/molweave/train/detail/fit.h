// The training loop.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "molweave/models/detail/network.h"
#include "molweave/models/detail/safetensors.h"
#include "molweave/models/schedule.h"
#include "molweave/train/detail/examples.h"

namespace molweave::detail {

struct FitProgress {
  double epochs_done;
  double loss;                            // The mean over this epoch so far.
  std::optional<double> validation_loss;  // After the last whole epoch.
};

struct FitJob {
  std::span<const Index> train_rows;
  std::span<const Index> validation_rows;  // Without any, the last epoch is kept.
  Schedule schedule;
  std::optional<Index> stop_after;  // Ends the schedule early, after this epoch.
  RandomKey key;
  std::function<void(const FitProgress&)> on_step;  // Called on the caller's thread.

  /// First values for the parameters that have their names and shapes.
  const Parameters* start = nullptr;
  /// After each step, offered a way to take the whole state of the training.
  std::function<void(const std::function<TensorFile()>&)> on_state;
  /// Such a state, of an equal job, to carry on from. The result is that of an unbroken run.
  const TensorFile* resume = nullptr;
};

struct Fitted {
  Parameters parameters;
  Index epoch = 0;  // The one that these parameters ended, from 1.
};

/// Throws InvalidArgument for a setting outside its range.
void check_schedule(const Schedule& schedule);

/// Trains a new network, and returns it as it was after the epoch with the lowest validation
/// loss. The bits of the result depend on the key, and not on the number of threads.
/// Throws Error if the loss stops being finite, and FileError if `resume` does not fit.
Fitted fit(const Architecture& architecture, const Examples& examples, const FitJob& job);

}  // namespace molweave::detail
