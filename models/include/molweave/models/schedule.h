// How a network is trained: for how long, at what learning rate, and by which optimizer.
#pragma once

#include <cstdint>
#include <string_view>

#include "molweave/core/index.h"

namespace molweave {

enum class Decay : std::uint8_t { kExponential, kLinear };
enum class OptimizerKind : std::uint8_t { kAdam, kAdagrad, kShampoo };
enum class RegressionLoss : std::uint8_t { kSquared, kAbsolute };

/// As the program's flags spell them.
std::string_view to_string(Decay decay);
std::string_view to_string(OptimizerKind kind);
std::string_view to_string(RegressionLoss loss);

/// The rate rises linearly during the warm-up, then falls. The defaults are Chemprop's.
struct Schedule {
  Index epochs = 50;  ///< 0 leaves the number to fitted_to().
  Index batch_size = 64;
  double warmup_epochs = 2;  ///< At most half of the epochs are used for it.
  double initial_rate = 1e-4;
  double peak_rate = 1e-3;
  double final_rate = 1e-4;
  Decay decay = Decay::kExponential;
  /// Shampoo takes its steps' lengths from Adam, so both suit the same rates.
  OptimizerKind optimizer = OptimizerKind::kAdam;
  double weight_decay = 0;  ///< These two are as in StepOptions.
  double clip_norm = 0;
  RegressionLoss loss = RegressionLoss::kSquared;

  /// With an open number of epochs set to make 40,000 steps on `rows` rows, but from 10 to 60.
  Schedule fitted_to(Index rows) const;
  /// The learning rate after `epoch` epochs, which may be a fraction.
  double rate_at(double epoch) const;
};

}  // namespace molweave
