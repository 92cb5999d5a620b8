// What the models that read coordinates have in common.
#pragma once

#include "model_kind.h"
#include "molweave/core/neighbours.h"
#include "molweave/layers/distances.h"
#include "molweave/layers/embedding.h"

namespace molweave::detail {

/// An embedding of elements, `depth` interactions, and one layer on each atom. With a linear head,
/// a summed prediction is then a sum of atoms' contributions.
template <class Interaction>
class GeometricEncoder : public Encoder {
 public:
  template <class Options>
  GeometricEncoder(const Scope& scope, const NetworkOptions& options, const Options& interaction,
                   Activation activation)
      : Encoder(options.width),
        distances_{options.gaussians, options.cutoff},
        embedding_(scope / "embedding", {.count = kElements, .width = interaction.width}),
        dropout_(scope / "dropout", options.dropout),
        last_(scope / "last", {.inputs = interaction.width,
                               .outputs = options.width,
                               .activation = activation,
                               .initializer = glorot_uniform()}) {
    for (Index number = 0; number < options.depth; ++number) {
      interactions_.emplace_back(scope / std::to_string(number), interaction);
    }
  }

  Encoding plan(const GraphBatch& graph, const PlanOptions&) const override {
    return {
        each_atom(graph),
        [this, elements = graph.elements(),
         neighbours = find_neighbours(graph.positions(), graph.atom_split(), distances_.cutoff)](
            const Context& context, Index) { return states(context, elements, neighbours); }};
  }

 private:
  Tensor states(const Context& context, const Segments& elements,
                const Neighbours& neighbours) const {
    Tensor atoms = embedding_(context, elements);
    const ExpandedDistances distances =
        expand_distances(cast(neighbours.distances, atoms.dtype()), distances_);
    for (const Interaction& interact : interactions_)
      atoms = interact(context, atoms, neighbours, distances);
    return last_(context, dropout_(context, atoms));
  }

  DistanceOptions distances_;
  Embedding embedding_;
  std::vector<Interaction> interactions_;
  Dropout dropout_;
  Linear last_;
};

/// Energies are fitted far more closely than measurements can be, which takes a rate that falls to
/// almost nothing and a loss that keeps pulling at small errors.
inline Recipe geometric_recipe() {
  return {.network = {.width = 64,
                      .readout = {.divisor = 10},
                      .head_layers = 0,
                      .cutoff = 5,
                      .gaussians = 32},
          .schedule = {.epochs = 0,
                       .batch_size = 32,
                       .warmup_epochs = 1,
                       .peak_rate = 4e-3,
                       .final_rate = 1e-6,
                       .decay = Decay::kLinear,
                       .optimizer = OptimizerKind::kShampoo,
                       .loss = RegressionLoss::kAbsolute}};
}

}  // namespace molweave::detail
