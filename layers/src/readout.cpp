#include "molweave/layers/readout.h"

#include <algorithm>
#include <cmath>

#include "molweave/core/detail/fail.h"

namespace molweave {
namespace {

// [molecules, 1], with 1 for an empty one.
Tensor sizes_of(const Segments& molecules) {
  Tensor sizes = Tensor::uninitialized({molecules.count(), 1}, DType::kI32);
  const std::span<const Id> offsets = molecules.offsets();
  std::transform(offsets.begin() + 1, offsets.end(), offsets.begin(),
                 sizes.mutable_values<Id>().begin(),
                 [](Id end, Id begin) { return std::max(end - begin, 1); });
  return sizes;
}

}  // namespace

Readout::Readout(const Scope& scope, Index width, const ReadoutOptions& options)
    : options_(options) {
  if (!std::isfinite(options.divisor) || options.divisor <= 0) {
    detail::fail<InvalidArgument>("the readout's divisor is {}; expected a positive number",
                                  options.divisor);
  }
  if (options.pooling == Pooling::kAttention) {
    score_.emplace(scope / "score", LinearOptions{.inputs = width, .outputs = 1, .bias = false});
  }
}

Tensor Readout::operator()(const Context& context, const Tensor& atoms,
                           const Segments& atom_split) const {
  return (*this)(context, atoms, Links{Segments::uniform(atom_split.size(), 1), atom_split});
}

Tensor Readout::operator()(const Context& context, const Tensor& states, const Links& atoms) const {
  if (score_) {
    const Tensor weights =
        segment_softmax(gather((*score_)(context, states), atoms.source), atoms.target);
    return gather_product_sum({states, atoms.source},
                              {weights, Segments::uniform(weights.dim(0), 1)}, atoms.target);
  }
  if (options_.pooling == Pooling::kMax)
    return segment_max(gather(states, atoms.source), atoms.target);
  Tensor sums = gather_sum({{states, atoms}});
  if (options_.pooling == Pooling::kScaledSum) return sums / options_.divisor;
  if (options_.pooling == Pooling::kMean) return sums / cast(sizes_of(atoms.target), sums.dtype());
  return sums;
}

}  // namespace molweave
