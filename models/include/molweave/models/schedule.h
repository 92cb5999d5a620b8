// How long to train, and at what learning rate.
#pragma once

#include "molweave/core/index.h"

namespace molweave {

/// The rate rises linearly during the warm-up, then falls exponentially. The defaults are
/// Chemprop's.
struct Schedule {
  Index epochs = 50;
  Index batch_size = 64;
  double warmup_epochs = 2;  ///< At most half of the epochs are used for it.
  double initial_rate = 1e-4;
  double peak_rate = 1e-3;
  double final_rate = 1e-4;

  /// The learning rate after `epoch` epochs, which may be a fraction.
  double rate_at(double epoch) const;
};

}  // namespace molweave
