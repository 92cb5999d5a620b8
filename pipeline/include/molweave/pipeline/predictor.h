// Predictor: from molecules to predictions.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "molweave/chem/parse.h"
#include "molweave/pipeline/model.h"

namespace molweave {

namespace detail {
class Ensemble;
}

struct PredictorOptions {
  /// The most memory for a D-MPNN's messages that are kept from one molecule to the next, in MiB.
  /// It changes the speed and never the result; 0 keeps none.
  Index cache_mb = 256;
  MoleculeLimits limits;  ///< For SMILES that are passed to the Predictor; a table has its own.
};

struct Prediction {
  /// Target::output_count() numbers for each target in turn, or a learned vector. Empty if there is
  /// an error.
  std::vector<float> values;
  /// Why the molecule has no values; empty if it has them.
  std::string error;
  /// Why they deserve less trust than usual, if they do.
  std::string warning;
  bool ok() const { return error.empty(); }
};

/// Any number of threads may call one Predictor; copies share its cache. A molecule's values do not
/// depend, by a single bit, on the other molecules, the cache or the threads. Nor do they depend on
/// the order of its atoms: by a single bit for a D-MPNN, GIN or GCN, and beyond rounding for the
/// rest.
///
/// Each call gives one Prediction for each row, in order, computed in parallel. A row is usually
/// one molecule; in general it is the next Model::molecules_per_row() of them, and the next of the
/// `descriptors` for each of Model::descriptors(). Numbers that make no whole rows throw
/// ShapeError. A bad molecule gives an error in its place and throws nothing.
class Predictor {
 public:
  /// Throws InvalidArgument for a cache size outside 0 .. 2^20 MiB.
  explicit Predictor(Model model, const PredictorOptions& options = {});

  const Model& model() const { return model_; }

  /// White space around a SMILES is ignored.
  std::vector<Prediction> predict(std::span<const std::string_view> smiles,
                                  std::span<const double> descriptors = {}) const;
  std::vector<Prediction> predict(const std::vector<std::string>& smiles,
                                  std::span<const double> descriptors = {}) const;
  Prediction predict_one(std::string_view smiles) const;

  /// How molecules must be parsed for this model. Set the format to that of your text.
  const ParseOptions& parse_options() const { return parse_options_; }
  std::vector<Prediction> predict_molecules(std::span<const Molecule> molecules,
                                            std::span<const double> descriptors = {}) const;

  /// The vectors that the model's head reads; for an ensemble, its members' side by side.
  std::vector<Prediction> fingerprint(std::span<const Molecule> molecules,
                                      std::span<const double> descriptors = {}) const;
  Index fingerprint_size() const;

 private:
  Model model_;
  ParseOptions parse_options_;
  std::shared_ptr<const detail::Ensemble> ensemble_;
};

}  // namespace molweave
