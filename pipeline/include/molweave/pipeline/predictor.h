// Predictor: from SMILES to predictions.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "molweave/chem/smiles.h"
#include "molweave/pipeline/model.h"

namespace molweave {

namespace detail {
class Ensemble;
}

struct PredictorOptions {
  /// The most memory for messages that are kept from one molecule to the next, in MiB. It changes
  /// the speed and never the result; 0 keeps none.
  Index cache_mb = 256;
  MoleculeLimits limits;
};

struct Prediction {
  /// Target::output_count() numbers for each target in turn. Empty if there is an error.
  std::vector<float> values;
  /// Why the molecule has no prediction; empty if it has one.
  std::string error;

  bool ok() const { return error.empty(); }
};

/// Any number of threads may call one Predictor; copies share its cache. A molecule's values do not
/// depend, by a single bit, on its spelling, the other molecules, the cache or the threads.
class Predictor {
 public:
  /// Throws InvalidArgument for a cache size outside 0 .. 2^20 MiB.
  explicit Predictor(Model model, const PredictorOptions& options = {});

  const Model& model() const { return model_; }

  /// One Prediction for each SMILES, in order, computed in parallel. A bad SMILES gives an error in
  /// its place and throws nothing. White space around a SMILES is ignored.
  std::vector<Prediction> predict(std::span<const std::string_view> smiles) const;
  std::vector<Prediction> predict(const std::vector<std::string>& smiles) const;

  Prediction predict_one(std::string_view smiles) const;

 private:
  void predict_block(std::span<const std::string_view> smiles, std::span<Prediction> out) const;

  Model model_;
  MoleculeLimits limits_;
  std::shared_ptr<const detail::Ensemble> ensemble_;
};

}  // namespace molweave
