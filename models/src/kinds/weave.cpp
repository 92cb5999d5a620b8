#include "molweave/layers/weave.h"

#include "model_kind.h"

namespace molweave::detail {
namespace {

// Weave layers, then a wider layer whose normalized outputs suit the histogram's bins.
class WeaveEncoder : public Encoder {
 public:
  WeaveEncoder(const Scope& scope, const Architecture& architecture)
      : Encoder(kHistogramBins * 2 * architecture.options.width, 2 * architecture.options.width),
        dropout_(scope / "dropout", architecture.options.dropout),
        last_(scope / "last", {.inputs = architecture.options.width,
                               .outputs = vector_width(),
                               .activation = Activation::kTanh,
                               .initializer = glorot_uniform()}),
        norm_(scope / "norm", {.width = vector_width()}),
        gather_(scope / "gather", {.width = vector_width()}) {
    const Index width = architecture.options.width;
    const Index depth = architecture.options.depth;
    for (Index number = 0; number < depth; ++number) {
      layers_.emplace_back(
          scope / std::to_string(number),
          WeaveOptions{.atom_inputs = number == 0 ? architecture.atom_features : width,
                       .pair_inputs = number == 0 ? architecture.pair_features : width,
                       .atom_outputs = width,
                       .pair_outputs = width,
                       .atom_to_atom = width,
                       .pair_to_atom = width,
                       .atom_to_pair = width,
                       .pair_to_pair = width,
                       .update_pairs = number + 1 < depth});
    }
  }

  Encoding plan(const GraphBatch& graph, const PlanOptions&) const override {
    return {each_atom(graph),
            [this, graph](const Context& context, Index) { return states(context, graph); }};
  }

  Tensor finish(const Context& context, const Tensor& pooled) const override {
    return gather_.finish(context, pooled);
  }

 private:
  Tensor states(const Context& context, const GraphBatch& graph) const {
    const DType dtype = context.parameters().front().dtype();
    WeaveState state{cast(graph.atom_features(), dtype), cast(graph.pair_features(), dtype)};
    for (Index number = 0; number < std::ssize(layers_); ++number) {
      state = layers_[number](context, state, graph.pairs());
      state.atoms = dropout_(context, state.atoms, number);
    }
    return gaussian_histogram(norm_(context, last_(context, state.atoms)));
  }

  std::vector<WeaveLayer> layers_;
  Dropout dropout_;
  Linear last_;
  BatchNorm norm_;
  WeaveGather gather_;
};

}  // namespace

ModelKind weave_model() {
  return {.representation = Representation::kPairs,
          .recipe = {.network = {.depth = 2,
                                 .width = 32,
                                 .readout = {.divisor = 10},
                                 .head_width = 128,
                                 .max_pair_distance = 4},
                     .schedule = {.batch_size = 32,
                                  .peak_rate = 2e-3,
                                  .final_rate = 1e-5,
                                  .decay = Decay::kLinear}},
          .make_encoder = make<WeaveEncoder>,
          .training_rows = 12288};
}

}  // namespace molweave::detail
