#include "molweave/layers/dtnn.h"

#include "molweave/core/segment_ops.h"

namespace molweave {

DtnnStep::DtnnStep(const Scope& scope, const DtnnStepOptions& options)
    : gaussians_(options.gaussians),
      atom_(scope / "atom",
            {.inputs = options.width, .outputs = options.factors, .initializer = glorot_uniform()}),
      distance_(scope / "distance", {.inputs = options.gaussians,
                                     .outputs = options.factors,
                                     .initializer = glorot_uniform()}),
      output_(scope / "output", {.inputs = options.factors,
                                 .outputs = options.width,
                                 .bias = false,
                                 .activation = options.activation,
                                 .initializer = glorot_uniform()}) {}

Tensor DtnnStep::operator()(const Context& context, const Tensor& atoms,
                            const Neighbours& neighbours,
                            const ExpandedDistances& distances) const {
  const Tensor factors = atom_(context, atoms);
  const Tensor filters = distances.faded(distance_(context, distances.gaussians));
  const Tensor products =
      gather_product_sum({factors, neighbours.neighbour}, {filters, neighbours.pair},
                         Segments::uniform(neighbours.pair.size(), 1));
  const Tensor own =
      output_(context, factors * distance_(context, zeros({1, gaussians_}, atoms.dtype())));
  return atoms + segment_sum(output_(context, products), neighbours.atom) - own;
}

DtnnGather::DtnnGather(const Scope& scope, const DtnnGatherOptions& options)
    : network_(scope, {.inputs = options.inputs,
                       .hidden = options.hidden,
                       .outputs = options.outputs,
                       .activation = options.activation,
                       .output_activation =
                           options.activate_output ? options.activation : Activation::kNone,
                       .initializer = glorot_uniform()}) {}

Tensor DtnnGather::operator()(const Context& context, const Tensor& atoms,
                              const Segments& atom_split) const {
  return segment_sum(contributions(context, atoms), atom_split);
}

}  // namespace molweave
