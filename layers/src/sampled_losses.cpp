#include "molweave/layers/sampled_losses.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "molweave/core/detail/fail.h"
#include "molweave/core/gather_scatter.h"
#include "molweave/core/matmul.h"
#include "molweave/core/reduce.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"

namespace molweave {
namespace {

using detail::fail;

// Of each row of `inputs` with the weights of its own row of `ids`.
Tensor own_logits(std::string_view op, const Tensor& weights, const Tensor& inputs,
                  const Tensor& ids) {
  if (ids.rank() != 2 || inputs.rank() != 2 || weights.rank() != 2 || ids.dim(0) != inputs.dim(0)) {
    fail<ShapeError>("{}: ids {} do not fit inputs {} and weights {}", op, to_string(ids.shape()),
                     to_string(inputs.shape()), to_string(weights.shape()));
  }
  const Segments each = Segments::uniform(ids.size(), 1);
  return reshape(gather_dot_sum({gather(weights, reshape(ids, {ids.size()})), each},
                                {inputs, Segments::uniform(ids.dim(0), ids.dim(1))}, each, 1),
                 ids.shape());
}

// In the shape of `wrong`, [rows, count]: `hit` where it holds one of its row's labels, else
// `miss`.
Tensor where_hit(const Tensor& wrong, const Tensor& labels, double hit, double miss, DType dtype) {
  const Tensor ids = cast(wrong, DType::kI64);
  const Tensor right = cast(labels, DType::kI64);
  std::vector<double> values(ids.size());
  for (Index i = 0; i < ids.size(); ++i) {
    const auto own = right.values<Index>().subspan(i / ids.dim(1) * right.dim(1), right.dim(1));
    values[i] = std::ranges::find(own, ids.values<Index>()[i]) != own.end() ? hit : miss;
  }
  return cast(tensor<double>(values, ids.shape()), dtype);
}

}  // namespace

LogUniformSampler::LogUniformSampler(Index classes, const SamplerOptions& options)
    : classes_(classes), options_(options) {
  if (classes < 1 || options.count < 1 || (options.unique && options.count > classes)) {
    fail<InvalidArgument>("LogUniformSampler: cannot draw {} of {} classes", options.count,
                          classes);
  }
}

Candidates LogUniformSampler::operator()(RandomKey key, const Tensor& labels) const {
  const double log_range = std::log1p(static_cast<double>(classes_));
  std::vector<Index> drawn;
  std::unordered_set<Index> seen;
  Index draws = 0;
  while (std::ssize(drawn) < options_.count) {
    const Index id =
        std::min(static_cast<Index>(std::expm1(key.uniform(draws++) * log_range)), classes_ - 1);
    if (!options_.unique || seen.insert(id).second) drawn.push_back(id);
  }
  const Tensor ids = tensor<Index>(drawn);
  return {ids, expected_counts(ids, draws), expected_counts(labels, draws)};
}

Tensor LogUniformSampler::expected_counts(const Tensor& ids, Index draws) const {
  Tensor counts = cast(ids, DType::kF64);
  const auto classes = static_cast<double>(classes_);
  const auto tries = static_cast<double>(draws);
  for (double& value : counts.mutable_values<double>()) {
    if (!(value >= 0 && value < classes))
      fail<RangeError>("LogUniformSampler: {} is not one of the {} classes", value, classes_);
    const double p = std::log1p(1 / (value + 1)) / std::log1p(classes);
    value = draws == options_.count ? p * tries : -std::expm1(tries * std::log1p(-p));
  }
  return cast(counts, DType::kF32);
}

Tensor sampled_softmax_loss(const Tensor& weights, const Tensor& biases, const Tensor& inputs,
                            const Tensor& labels, const Candidates& candidates,
                            const SampledSoftmaxOptions& options) {
  constexpr std::string_view kOp = "sampled_softmax_loss";
  constexpr double kExcluded = -1e30;
  const auto& [ids, expected, labels_expected] = candidates;
  if (ids.rank() != 1 || expected.shape() != ids.shape() ||
      labels_expected.shape() != labels.shape() || biases.shape() != Shape{weights.dim(0)} ||
      labels.dim(-1) == 0) {
    fail<ShapeError>(
        "{}: expected counts must have their ids' shapes, each class a bias and each row a label",
        kOp);
  }
  const DType dtype = inputs.dtype();
  const Tensor right = own_logits(kOp, weights, inputs, labels) + gather(biases, labels) -
                       log(cast(labels_expected, dtype));
  Tensor wrong = matmul(inputs, gather(weights, ids), {.transpose_b = true}) +
                 (gather(biases, ids) - log(cast(expected, dtype)));
  if (options.remove_accidental_hits)
    wrong = wrong + where_hit(broadcast_to(ids, wrong.shape()), labels, kExcluded, 0, dtype);
  return -mean(slice(log_softmax(concat({right, wrong}, 1)), 1, 0, labels.dim(1)), 1);
}

Tensor negative_sampling_loss(const Tensor& weights, const Tensor& inputs, const Tensor& labels,
                              const Tensor& negatives) {
  constexpr std::string_view kOp = "negative_sampling_loss";
  const Tensor column = reshape(labels, {labels.size(), 1});
  const Tensor right = softplus(-own_logits(kOp, weights, inputs, column));
  const Tensor wrong = softplus(own_logits(kOp, weights, inputs, negatives));
  return sum(right, 1) + sum(wrong * where_hit(negatives, column, 0, 1, inputs.dtype()), 1);
}

}  // namespace molweave
