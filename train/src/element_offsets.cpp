#include <cmath>
#include <functional>

#include "molweave/core/detail/decompositions.h"
#include "molweave/core/detail/numbering.h"
#include "molweave/core/matmul.h"
#include "molweave/core/reduce.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"
#include "molweave/train/detail/examples.h"

namespace molweave::detail {
namespace {

struct Formulas {
  std::vector<Id> elements;
  Tensor counts;  // f64 [rows, elements].
};

Formulas formulas_of(const Examples& examples, std::span<const Index> rows) {
  Numbering<Id, std::identity> columns;
  std::vector<std::pair<Index, Id>> atoms;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const GraphBatch graph = examples.inputs(rows.subspan(i, 1)).graphs.front();
    for (const Id element : graph.elements().ids()) atoms.emplace_back(i, columns.number(element));
  }
  const Index width = std::ssize(columns.keys());
  Formulas formulas{columns.keys(), zeros({std::ssize(rows), width}, DType::kF64)};
  const std::span<double> counts = formulas.counts.mutable_values<double>();
  for (const auto& [row, column] : atoms) ++counts[row * width + column];
  return formulas;
}

// The ridge settles what the formulas leave open, as when all rows are isomers, in favour of 0.
void fit_offsets(Target& target, std::span<const Id> elements, const Tensor& counts,
                 const Tensor& labels) {
  constexpr double kRidge = 1e-6;
  const Tensor mean_counts = reshape(mean(counts, 0), {1, counts.dim(1)});
  const Tensor x = counts - mean_counts;
  const Tensor y = labels - mean(labels);
  const MatmulOptions across_rows{.transpose_a = true};
  const Tensor inverse = symmetric_power(matmul(x, x, across_rows), -1, kRidge);
  Tensor offsets = zeros({counts.dim(1), 1}, DType::kF64);
  Tensor residuals = y;
  for (int round = 0; round < 2; ++round) {  // The second takes back what the ridge held off.
    offsets = offsets + matmul(inverse, matmul(x, residuals, across_rows));
    residuals = y - matmul(x, offsets);
  }
  const double spread = std::sqrt(mean(residuals * residuals).item());
  target.mean = (mean(labels) - matmul(mean_counts, offsets)).item();
  if (spread > 0) target.scale = spread;
  for (std::size_t i = 0; i < elements.size(); ++i)
    target.element_offsets[elements[i]] = offsets.values<double>()[i];
}

}  // namespace

void fit_element_offsets(std::span<Target> targets, const Examples& examples,
                         std::span<const Index> rows) {
  const Formulas formulas = formulas_of(examples, rows);
  for (std::size_t task = 0; task < targets.size(); ++task) {
    if (targets[task].type != TaskType::kRegression) continue;
    std::vector<Id> labelled;
    std::vector<double> labels;
    for (Id i = 0; i < std::ssize(rows); ++i) {
      const double label = examples.labels[rows[i] * targets.size() + task];
      if (std::isnan(label)) continue;
      labelled.push_back(i);
      labels.push_back(label);
    }
    fit_offsets(targets[task], formulas.elements,
                gather(formulas.counts, Segments::sorted(std::move(labelled), std::ssize(rows))),
                tensor<double>(labels, {std::ssize(labels), 1}));
  }
}

}  // namespace molweave::detail
