// A training as the user sees it: its progress, and what Ctrl-C does.
#pragma once

#include "console.h"
#include "molweave/pipeline/train.h"

namespace molweave::cli {

/// Once steps have begun, SIGINT or SIGTERM ends the process only after the state has been saved. A
/// second one ends it at once.
TrainResult train_until_stopped(const std::string& data, TrainOptions options, Console& console);

}  // namespace molweave::cli
