#include "objective.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "molweave/core/detail/parallel.h"
#include "molweave/core/reduce.h"
#include "molweave/core/shaping.h"
#include "molweave/layers/losses.h"

namespace molweave::detail {
namespace {

// A block's labels, less the bounds that its outputs keep to already, which cost nothing.
Tensor unmet_labels(const Batch::Piece& piece, const TargetBlock& block, const Tensor& outputs) {
  Tensor labels = slice(piece.labels, 1, block.first_target, block.end_target);
  if (block.type != TaskType::kRegression) return labels;
  const Index width = labels.dim(1);
  const std::span<float> values = labels.mutable_values<float>();
  for (Index i = 0; i < labels.size(); ++i) {
    const Bound bound =
        piece.bounds[i / width * piece.labels.dim(1) + block.first_target + i % width];
    const float output = outputs.values<float>()[i];
    if ((bound == Bound::kAtMost && output <= values[i]) ||
        (bound == Bound::kAtLeast && output >= values[i]))
      values[i] = NAN;
  }
  return labels;
}

}  // namespace

Objective::Objective(const Architecture& architecture, const Network& network,
                     const Examples& examples, RegressionLoss loss)
    : architecture_(architecture),
      network_(network),
      examples_(examples),
      loss_(loss),
      blocks_(target_blocks(architecture.targets)) {}

void Objective::add_labels(std::span<const Index> rows, const GraphBatch& graph,
                           Batch::Piece& piece) const {
  const std::vector<Target>& targets = architecture_.targets;
  piece.labels = Tensor::uninitialized({std::ssize(rows), std::ssize(targets)});
  auto out = piece.labels.mutable_values<float>().begin();
  for (Index i = 0; i < std::ssize(rows); ++i) {
    for (Index place = rows[i] * std::ssize(targets); const Target& target : targets) {
      piece.bounds.push_back(examples_.bounds[place]);
      *out++ = static_cast<float>((examples_.labels[place++] - baseline(target, graph, i)) /
                                  target.scale);
    }
  }
}

Batch Objective::prepare(std::span<const Index> rows, Purpose purpose) const {
  std::vector<Index> atom_counts(rows.size());
  std::ranges::transform(rows, atom_counts.begin(), examples_.atom_count);
  const std::vector<Index> bounds = piece_bounds(architecture_.options, atom_counts, purpose);
  // Dropout makes equal states differ.
  const bool apart = purpose == Purpose::kTraining && architecture_.options.dropout > 0;
  Batch batch{.pieces = std::vector<Batch::Piece>(bounds.size() - 1)};
  parallel_tasks(std::ssize(batch.pieces), [&](Index number) {
    const auto own = rows.subspan(bounds[number], bounds[number + 1] - bounds[number]);
    const Inputs inputs = examples_.inputs(own);
    batch.pieces[number].plan = network_.plan(inputs, apart ? Sharing::kNone : Sharing::kEqual);
    add_labels(own, inputs.graphs.front(), batch.pieces[number]);
  });
  for (const Batch::Piece& piece : batch.pieces) {
    for (const float label : piece.labels.values<float>())
      batch.label_count += std::isnan(label) ? 0 : 1;
  }
  return batch;
}

Tensor Objective::loss_of(const Context& context, const Batch::Piece& piece) const {
  const Tensor all_outputs = network_(context, piece.plan);
  const auto error = loss_ == RegressionLoss::kSquared ? squared_error : absolute_error;
  Tensor total = scalar(0.0F);
  for (const TargetBlock& block : blocks_) {
    const Tensor outputs = slice(all_outputs, 1, block.first_output, block.end_output);
    const Tensor labels = unmet_labels(piece, block, outputs);
    total = total + sum(block.type == TaskType::kRegression ? error(outputs, labels)
                        : block.type == TaskType::kClassification
                            ? binary_cross_entropy(outputs, labels)
                            : cross_entropy(outputs, reshape(labels, {labels.size()})));
  }
  return total;
}

double Objective::total_loss(const Parameters& parameters, const Batch& batch) const {
  const Context context(parameters);
  std::vector<double> losses(batch.pieces.size());
  parallel_tasks(std::ssize(losses), [&](Index number) {
    losses[number] = loss_of(context, batch.pieces[number]).item();
  });
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

// Every tape is gone when this returns, so the optimizer can update parameters without a copy.
Objective::Step Objective::differentiate(Parameters& parameters, const Batch& batch,
                                         RandomKey key) const {
  const Parameters before = parameters;
  const Index fullest =
      std::ranges::max_element(batch.pieces, {},
                               [](const Batch::Piece& piece) { return piece.labels.dim(0); }) -
      batch.pieces.begin();
  std::vector<Step> steps(batch.pieces.size());
  parallel_tasks(std::ssize(steps), [&](Index number) {
    Tape tape;
    const Context context(before, tape, key.derive(number));
    const Tensor loss = loss_of(context, batch.pieces[number]);
    steps[number] = {loss.item(),
                     tape.gradients(loss / std::max(batch.label_count, 1.0), context.parameters())};
    if (number == fullest) context.store_statistics(parameters);
  });
  Step& total = steps.front();
  for (std::size_t i = 1; i < steps.size(); ++i) total.total_loss += steps[i].total_loss;
  parallel_tasks(steps.size() > 1 ? parameters.size() : 0, [&](ParameterId id) {
    for (std::size_t i = 1; i < steps.size(); ++i)
      total.gradients[id] = total.gradients[id] + steps[i].gradients[id];
  });
  return std::move(total);
}

}  // namespace molweave::detail
