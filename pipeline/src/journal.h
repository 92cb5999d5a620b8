// The state of a training, kept in a file so that a broken run can carry on.
// docs/model-format.md specifies the file.
#pragma once

#include <chrono>

#include "molweave/pipeline/train.h"
#include "molweave/train/detail/fit.h"

namespace molweave::detail {

/// Networks are trained one after another, and numbered through the whole run.
class Journal {
 public:
  using Identity = std::map<std::string, std::string>;

  /// If the options say to resume and there is a file, reads it. Throws FileError if it is damaged,
  /// or if its run had another identity. Otherwise an earlier file is renamed, not overwritten.
  Journal(const TrainOptions& options, Identity identity);

  /// Fits the network, or as much of it as an earlier run has not. If job.on_step throws, the state
  /// is saved first.
  Fitted fit(Index network, const Architecture& architecture, const Examples& examples, FitJob job);

 private:
  using Clock = std::chrono::steady_clock;

  void read();
  void save(TensorFile state);

  const TrainOptions& options_;
  Identity identity_;
  std::vector<Fitted> finished_;
  std::optional<TensorFile> unfinished_;
  Clock::time_point last_save_ = Clock::now();
};

}  // namespace molweave::detail
