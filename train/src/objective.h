// A network's loss on labelled molecules, and its gradient.
#pragma once

#include <vector>

#include "molweave/models/detail/network.h"
#include "molweave/models/detail/pieces.h"
#include "molweave/models/schedule.h"
#include "molweave/train/detail/examples.h"

namespace molweave::detail {

/// Rows that are ready for a network, in pieces that are computed side by side. The pieces depend
/// on the rows alone and are added in order, so no result depends on the threads.
struct Batch {
  struct Piece {
    Network::Plan plan;
    Tensor labels;  // [molecules, targets], scaled.
    std::vector<Bound> bounds;
  };
  std::vector<Piece> pieces;
  double label_count = 0;
};

/// Refers to its arguments.
class Objective {
 public:
  Objective(const Architecture& architecture, const Network& network, const Examples& examples,
            RegressionLoss loss);

  Batch prepare(std::span<const Index> rows, Purpose purpose) const;

  /// The sum over the batch's labels.
  double total_loss(const Parameters& parameters, const Batch& batch) const;

  struct Step {
    double total_loss = 0;
    std::vector<Tensor> gradients;  // Of the mean loss.
  };
  /// Also stores the statistics of the piece with the most rows in `parameters`.
  Step differentiate(Parameters& parameters, const Batch& batch, RandomKey key) const;

 private:
  void add_labels(std::span<const Index> rows, const GraphBatch& graph, Batch::Piece& piece) const;
  Tensor loss_of(const Context& context, const Batch::Piece& piece) const;

  const Architecture& architecture_;
  const Network& network_;
  const Examples& examples_;
  RegressionLoss loss_;
  std::vector<TargetBlock> blocks_;
};

}  // namespace molweave::detail
