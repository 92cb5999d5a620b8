#include "molweave/layers/weave.h"

#include "molweave/core/detail/fail.h"
#include "molweave/core/matmul.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"

namespace molweave {
namespace {

Linear path(const Scope& scope, Index inputs, Index outputs, const WeaveOptions& options) {
  return {scope,
          {.inputs = inputs,
           .outputs = outputs,
           .activation = options.activation,
           .batch_norm = options.batch_norm,
           .initializer = glorot_uniform()}};
}

}  // namespace

WeaveLayer::WeaveLayer(const Scope& scope, const WeaveOptions& options)
    : activation_(options.activation),
      atom_to_atom_(
          path(scope / "atom_to_atom", options.atom_inputs, options.atom_to_atom, options)),
      pair_to_atom_(
          path(scope / "pair_to_atom", options.pair_inputs, options.pair_to_atom, options)),
      atoms_(path(scope / "atoms", options.atom_to_atom + options.pair_to_atom,
                  options.atom_outputs, options)) {
  if (!options.update_pairs) return;
  const Scope own = scope / "atom_to_pair";
  const Index width = options.atom_to_pair;
  update_ = {
      .weight = own.parameter("weight", {2 * options.atom_inputs, width}, glorot_uniform()),
      .bias = own.parameter("bias", {width}, constant(0)),
      .pair_to_pair =
          path(scope / "pair_to_pair", options.pair_inputs, options.pair_to_pair, options),
      .pairs = path(scope / "pairs", width + options.pair_to_pair, options.pair_outputs, options)};
  if (options.batch_norm) update_->norm.emplace(own / "norm", BatchNormOptions{.width = width});
}

WeaveState WeaveLayer::operator()(const Context& context, const WeaveState& state,
                                  const AtomPairs& pairs) const {
  const Tensor own = atom_to_atom_(context, state.atoms);
  const Tensor received = segment_sum(pair_to_atom_(context, state.pairs), pairs.pair_split());
  return {atoms_(context, concat({own, received}, 1)),
          update_ ? updated_pairs(context, state, pairs) : state.pairs};
}

// Each half of the weight multiplies an atom once, not once for each of its pairs; and the term for
// (b, a) is that of the mirrored pair.
Tensor WeaveLayer::updated_pairs(const Context& context, const WeaveState& state,
                                 const AtomPairs& pairs) const {
  const Tensor& weight = context[update_->weight];
  const Index half = weight.dim(0) / 2;
  const Tensor as_first = linear(state.atoms, slice(weight, 0, 0, half), context[update_->bias]);
  const Tensor as_second = matmul(state.atoms, slice(weight, 0, half, 2 * half));
  const auto& [first, second] = pairs.both_ways();
  const Segments each = Segments::uniform(first.size(), 1);
  Tensor one_way = gather_sum({{as_first, {first, each}}, {as_second, {second, each}}});
  one_way = activate(update_->norm ? (*update_->norm)(context, one_way) : one_way, activation_);
  const Tensor both_ways = slice(one_way, 0, 0, pairs.size()) + gather(one_way, pairs.mirror());
  return update_->pairs(context,
                        concat({both_ways, update_->pair_to_pair(context, state.pairs)}, 1));
}

// Gaussians over their sum are a softmax of their exponents, which cannot be 0 / 0.
Tensor gaussian_histogram(const Tensor& x) {
  // Past this the shares are exactly 0 and 1, and rounding could no longer tell the sides apart.
  constexpr double kFar = 100;
  if (x.rank() != 2) {
    detail::fail<ShapeError>("gaussian_histogram: shape {} is not [rows, width]",
                             to_string(x.shape()));
  }
  const Index rows = x.dim(0);
  const Index width = x.dim(1);
  const auto by_bin = [&](const Tensor& values) {
    return broadcast_to(cast(reshape(values, {kHistogramBins, 1}), x.dtype()),
                        {kHistogramBins, width});
  };
  const Tensor centres = tensor<double>(
      {-1.645, -1.080, -0.739, -0.468, -0.228, 0, 0.228, 0.468, 0.739, 1.080, 1.645});
  const Tensor deviations =
      tensor<double>({0.283, 0.170, 0.134, 0.118, 0.114, 0.114, 0.114, 0.118, 0.134, 0.170, 0.283});
  const Tensor offsets = reshape(clamp(x, -kFar, kFar), {rows, 1, width}) - by_bin(centres);
  const Tensor exponents = offsets * offsets * by_bin(-0.5 / (deviations * deviations));
  const Tensor shares = segment_softmax(reshape(exponents, {rows * kHistogramBins, width}),
                                        Segments::uniform(rows, kHistogramBins));
  return reshape(shares, {rows, kHistogramBins * width});
}

WeaveGather::WeaveGather(const Scope& scope, const WeaveGatherOptions& options)
    : histogram_(options.histogram) {
  if (!options.histogram || !options.compress) return;
  compress_.emplace(scope / "compress", LinearOptions{.inputs = kHistogramBins * options.width,
                                                      .outputs = options.width,
                                                      .activation = options.activation,
                                                      .initializer = glorot_uniform()});
}

Tensor WeaveGather::operator()(const Context& context, const Tensor& atoms,
                               const Segments& atom_split) const {
  return finish(context, segment_sum(histogram_ ? gaussian_histogram(atoms) : atoms, atom_split));
}

Tensor WeaveGather::finish(const Context& context, const Tensor& pooled) const {
  if (!histogram_) return pooled;
  const Tensor by_bin =
      reshape(pooled, {pooled.dim(0), kHistogramBins, pooled.dim(1) / kHistogramBins});
  const Tensor by_feature = reshape(transpose(by_bin), pooled.shape());
  return compress_ ? (*compress_)(context, by_feature) : by_feature;
}

}  // namespace molweave
