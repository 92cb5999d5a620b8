#include "molweave/pipeline/predictor.h"

#include <cmath>

#include "model_access.h"
#include "molweave/chem/features.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/models/detail/ensemble.h"
#include "parse_cell.h"

namespace molweave {
namespace {

// A SMILES has about as many letters as its molecule has edges, so this bounds a block's
// activations before anything is parsed. About 45 drug-like molecules stay near the L2 cache.
constexpr std::size_t kLettersPerBlock = 2048;

std::vector<Index> block_bounds(std::span<const std::string_view> smiles) {
  std::vector<Index> bounds = {0};
  std::size_t letters = 0;
  for (Index i = 0; i < std::ssize(smiles); ++i) {
    letters += smiles[i].size() + 1;
    if (letters >= kLettersPerBlock || i + 1 == std::ssize(smiles)) {
      bounds.push_back(i + 1);
      letters = 0;
    }
  }
  return bounds;
}

}  // namespace

Predictor::Predictor(Model model, const PredictorOptions& options)
    : model_(std::move(model)), limits_(options.limits) {
  constexpr Index kMostMb = Index{1} << 20;
  if (options.cache_mb < 0 || options.cache_mb > kMostMb) {
    detail::fail<InvalidArgument>("Predictor: cache_mb is {}; expected 0 to {}", options.cache_mb,
                                  kMostMb);
  }
  const detail::ModelData& data = detail::ModelAccess::data(model_);
  ensemble_ =
      std::make_shared<detail::Ensemble>(data.architecture, data.members, options.cache_mb << 20);
}

void Predictor::predict_block(std::span<const std::string_view> smiles,
                              std::span<Prediction> out) const {
  std::vector<Molecule> molecules(smiles.size());  // One that fails stays empty.
  for (std::size_t i = 0; i < smiles.size(); ++i) {
    ParsedSmiles parsed = detail::parse_cell(smiles[i], limits_);
    molecules[i] = std::move(parsed.molecule);
    out[i].error = std::move(parsed.error);
  }
  const Tensor outputs = ensemble_->predict(make_batch(molecules));
  const Index width = outputs.dim(1);
  for (std::size_t i = 0; i < smiles.size(); ++i) {
    if (!out[i].ok()) continue;
    const std::span<const float> values = outputs.values<float>().subspan(i * width, width);
    if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
      out[i].values.assign(values.begin(), values.end());
    } else {
      out[i].error = "the prediction is not a finite number";
    }
  }
}

std::vector<Prediction> Predictor::predict(std::span<const std::string_view> smiles) const {
  std::vector<Prediction> predictions(smiles.size());
  const std::vector<Index> bounds = block_bounds(smiles);
  detail::parallel_for(std::ssize(bounds) - 1, 1, [&](Index begin, Index end) {
    for (Index block = begin; block < end; ++block) {
      const Index size = bounds[block + 1] - bounds[block];
      predict_block(smiles.subspan(bounds[block], size),
                    std::span(predictions).subspan(bounds[block], size));
    }
  });
  return predictions;
}

std::vector<Prediction> Predictor::predict(const std::vector<std::string>& smiles) const {
  return predict(std::vector<std::string_view>(smiles.begin(), smiles.end()));
}

Prediction Predictor::predict_one(std::string_view smiles) const {
  Prediction prediction;
  predict_block({&smiles, 1}, {&prediction, 1});
  return prediction;
}

}  // namespace molweave
