#include "molweave/pipeline/predictor.h"

#include <algorithm>
#include <cmath>

#include "model_access.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/models/detail/ensemble.h"
#include "molweave/models/detail/pieces.h"
#include "molweave/models/recipe.h"
#include "parse_rows.h"

namespace molweave {
namespace {

std::string unfit(const Molecule& molecule, Representation representation) {
  const std::size_t atoms = molecule.atoms.size();
  if (atoms == 0) return "the molecule has no atoms";
  if ((representation == Representation::kGeometry && molecule.positions.size() != atoms) ||
      (representation == Representation::kPairs && molecule.partial_charges.size() != atoms)) {
    return "the molecule was not parsed with the Predictor's parse_options()";
  }
  return {};
}

// The vector of such an element has never been trained.
std::string caution(const Molecule& molecule, const std::set<int>& trained) {
  if (trained.empty()) return {};
  for (const Atom& atom : molecule.atoms) {
    if (!trained.contains(atom.element))
      return "no training molecule had " + element_symbol(atom.element);
  }
  return {};
}

Index count_rows(const detail::Architecture& architecture, std::size_t molecules,
                 std::size_t descriptors) {
  const std::size_t rows = molecules / architecture.options.components;
  if (rows * architecture.options.components != molecules ||
      rows * architecture.descriptors.size() != descriptors) {
    detail::fail<ShapeError>(
        "Predictor: {} molecules and {} descriptors; the model takes {} and {} in each row",
        molecules, descriptors, architecture.options.components, architecture.descriptors.size());
  }
  return static_cast<Index>(rows);
}

std::vector<Prediction> compute(const detail::ModelData& model, FeatureSet features,
                                const detail::RowData& data,
                                const std::function<Tensor(const detail::Inputs&)>& network) {
  const detail::Architecture& architecture = model.architecture;
  const Index components = architecture.options.components;
  const BatchOptions batching = detail::batch_options(architecture.options, features);
  std::vector<Prediction> results(
      count_rows(architecture, data.molecules.size(), data.descriptors.size()));
  std::vector<Index> rows;
  std::vector<Index> atom_counts;
  for (Index row = 0; row < std::ssize(results); ++row) {
    for (const Molecule& molecule : data.molecules.subspan(row * components, components)) {
      if (results[row].ok()) results[row].error = unfit(molecule, batching.representation);
    }
    if (!results[row].ok()) continue;
    rows.push_back(row);
    atom_counts.push_back(data.atom_count(architecture, row));
  }
  const std::vector<Index> bounds =
      piece_bounds(model.architecture.options, atom_counts, detail::Purpose::kPrediction);
  detail::parallel_tasks(std::ssize(bounds) - 1, [&](Index piece) {
    const auto own = std::span(rows).subspan(bounds[piece], bounds[piece + 1] - bounds[piece]);
    const Tensor outputs = network(data.inputs(architecture, batching, own));
    const Index width = outputs.dim(1);
    for (std::size_t i = 0; i < own.size(); ++i) {
      const std::span<const float> values = outputs.values<float>().subspan(i * width, width);
      if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
        results[own[i]] = {.values = {values.begin(), values.end()},
                           .warning = caution(data.molecules[own[i] * components], model.elements)};
      } else {
        results[own[i]].error = "the prediction is not a finite number";
      }
    }
  });
  return results;
}

}  // namespace

Predictor::Predictor(Model model, const PredictorOptions& options) : model_(std::move(model)) {
  constexpr Index kMostMb = Index{1} << 20;
  if (options.cache_mb < 0 || options.cache_mb > kMostMb) {
    detail::fail<InvalidArgument>("Predictor: cache_mb is {}; expected 0 to {}", options.cache_mb,
                                  kMostMb);
  }
  const detail::ModelData& data = detail::ModelAccess::data(model_);
  parse_options_ = {.representation = representation_of(data.architecture.options.model),
                    .limits = options.limits,
                    .preparation = preparation_of(data)};
  ensemble_ =
      std::make_shared<detail::Ensemble>(data.architecture, data.members, options.cache_mb << 20);
}

std::vector<Prediction> Predictor::predict_molecules(std::span<const Molecule> molecules,
                                                     std::span<const double> descriptors) const {
  return compute(detail::ModelAccess::data(model_), parse_options_.preparation.features,
                 {molecules, descriptors},
                 [&](const detail::Inputs& inputs) { return ensemble_->predict(inputs); });
}

std::vector<Prediction> Predictor::fingerprint(std::span<const Molecule> molecules,
                                               std::span<const double> descriptors) const {
  return compute(detail::ModelAccess::data(model_), parse_options_.preparation.features,
                 {molecules, descriptors},
                 [&](const detail::Inputs& inputs) { return ensemble_->vectors(inputs); });
}

Index Predictor::fingerprint_size() const { return ensemble_->vector_width(); }

// In blocks, so that only a few molecules exist at a time.
std::vector<Prediction> Predictor::predict(std::span<const std::string_view> smiles,
                                           std::span<const double> descriptors) const {
  constexpr Index kBlock = 64;
  const detail::Architecture& architecture = detail::ModelAccess::data(model_).architecture;
  const Index components = architecture.options.components;
  const Index width = std::ssize(architecture.descriptors);
  std::vector<Prediction> predictions(count_rows(architecture, smiles.size(), descriptors.size()));
  detail::parallel_tasks((std::ssize(predictions) + kBlock - 1) / kBlock, [&](Index block) {
    const Index first = block * kBlock;
    const Index rows = std::min(kBlock, std::ssize(predictions) - first);
    detail::ParsedRows parsed = detail::parse_texts(
        smiles.subspan(first * components, rows * components), parse_options_, components);
    parsed.take_results(
        predict_molecules(parsed.molecules, descriptors.subspan(first * width, rows * width)));
    std::ranges::move(parsed.results, predictions.begin() + first);
  });
  return predictions;
}

std::vector<Prediction> Predictor::predict(const std::vector<std::string>& smiles,
                                           std::span<const double> descriptors) const {
  return predict(std::vector<std::string_view>(smiles.begin(), smiles.end()), descriptors);
}

Prediction Predictor::predict_one(std::string_view smiles) const {
  return std::move(predict(std::span(&smiles, 1)).front());
}

}  // namespace molweave
