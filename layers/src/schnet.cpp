#include "molweave/layers/schnet.h"

#include "molweave/core/segment_ops.h"

namespace molweave {
namespace {

MlpOptions two_layers(Index inputs, Index width) {
  return {.inputs = inputs,
          .hidden = {width},
          .outputs = width,
          .activation = Activation::kShiftedSoftplus,
          .initializer = glorot_uniform()};
}

}  // namespace

SchNetInteraction::SchNetInteraction(const Scope& scope, const SchNetOptions& options)
    : filter_(scope / "filter", two_layers(options.gaussians, options.width)),
      message_(scope / "message", {.inputs = options.width,
                                   .outputs = options.width,
                                   .bias = false,
                                   .initializer = glorot_uniform()}),
      update_(scope / "update", two_layers(options.width, options.width)) {}

Tensor SchNetInteraction::operator()(const Context& context, const Tensor& atoms,
                                     const Neighbours& neighbours,
                                     const ExpandedDistances& distances) const {
  const Tensor filters = distances.faded(filter_(context, distances.gaussians));
  const Tensor received = gather_product_sum({message_(context, atoms), neighbours.neighbour},
                                             {filters, neighbours.pair}, neighbours.atom);
  return atoms + update_(context, received);
}

}  // namespace molweave
