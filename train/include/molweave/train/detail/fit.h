// The training loop.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "molweave/models/detail/network.h"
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
};

struct Fitted {
  Parameters parameters;
  Index epoch = 0;  // The one that these parameters ended, from 1.
};

/// Throws InvalidArgument for a setting outside its range.
void check_schedule(const Schedule& schedule);

/// Trains a new network, and returns it as it was after the epoch with the lowest validation
/// loss. The bits of the result depend on the key, and not on the number of threads.
/// Throws Error if the loss stops being finite.
Fitted fit(const Architecture& architecture, const Examples& examples, const FitJob& job);

}  // namespace molweave::detail
