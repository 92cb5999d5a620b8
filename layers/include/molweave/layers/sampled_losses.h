// Losses over very many classes, which look at only a sample of the wrong ones.
//
// `weights` is [classes, width] and `inputs` is [rows, width]. The gradients of the classes'
// parameters are row-sparse. Misfitting shapes throw ShapeError, and stray ids RangeError.
#pragma once

#include "molweave/core/random.h"

namespace molweave {

struct Candidates {
  Tensor ids;                    ///< Integers, [count]; shared by all rows.
  Tensor expected_counts;        ///< [count]: how often a sample holds each of them, on average.
  Tensor label_expected_counts;  ///< The same for the labels, in their shape.
};

struct SamplerOptions {
  Index count = 64;
  bool unique = true;  ///< Draw until that many different classes have come up.
};

/// Draws class k with the probability log((k + 2) / (k + 1)) / log(classes + 1), which fits words
/// that are numbered from the most frequent.
class LogUniformSampler {
 public:
  /// Throws InvalidArgument for fewer than one class or candidate, or more unique ones than
  /// classes.
  LogUniformSampler(Index classes, const SamplerOptions& options = {});

  Candidates operator()(RandomKey key, const Tensor& labels) const;
  /// In f32, for a sample that took `draws` draws: count p if none was rejected, and else
  /// 1 - (1 - p)^draws.
  Tensor expected_counts(const Tensor& ids, Index draws) const;

 private:
  Index classes_;
  SamplerOptions options_;
};

struct SampledSoftmaxOptions {
  /// Leave out of a row's softmax the candidates that are among its labels.
  bool remove_accidental_hits = true;
};

/// The cross-entropy of a softmax over each row's labels and the candidates, with each logit
/// lowered by the log of its expected count (Jean et al., 2015). `labels` is [rows, labels each],
/// and they share the target equally. -> [rows].
Tensor sampled_softmax_loss(const Tensor& weights, const Tensor& biases, const Tensor& inputs,
                            const Tensor& labels, const Candidates& candidates,
                            const SampledSoftmaxOptions& options = {});

/// softplus(-x w(label)) + the sum of softplus(x w(negative)), over the row's negatives that are
/// not its label (Mikolov et al., 2013). `labels` is [rows] and `negatives` is [rows, count]. ->
/// [rows].
Tensor negative_sampling_loss(const Tensor& weights, const Tensor& inputs, const Tensor& labels,
                              const Tensor& negatives);

}  // namespace molweave
