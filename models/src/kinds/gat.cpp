#include "molweave/layers/gat.h"

#include "model_kind.h"

namespace molweave::detail {
namespace {

class GatEncoder : public Encoder {
 public:
  GatEncoder(const Scope& scope, const Architecture& architecture)
      : Encoder(architecture.options.width),
        layers_(scope, {.atom_features = architecture.atom_features,
                        .bond_features = architecture.bond_features,
                        .width = architecture.options.width,
                        .heads = architecture.options.attention_heads,
                        .depth = architecture.options.depth,
                        .dropout = architecture.options.dropout}) {}

  Encoding plan(const GraphBatch& graph, const PlanOptions&) const override {
    return {each_atom(graph),
            [this, graph](const Context& context, Index) { return layers_(context, graph); }};
  }

 private:
  Gat layers_;
};

}  // namespace

ModelKind gat_model() {
  return {
      .representation = Representation::kBonds,
      .recipe = {.network = {.width = 256, .attention_heads = 4}, .schedule = {.peak_rate = 2e-3}},
      .make_encoder = make<GatEncoder>,
      .training_rows = 512};
}

}  // namespace molweave::detail
