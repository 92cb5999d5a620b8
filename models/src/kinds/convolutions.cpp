#include "molweave/layers/convolutions.h"

#include "model_kind.h"
#include "molweave/layers/detail/neighbour_plan.h"

namespace molweave::detail {
namespace {

template <Convolution kKind>
class ConvolutionEncoder : public Encoder {
 public:
  ConvolutionEncoder(const Scope& scope, const Architecture& architecture)
      : Encoder(architecture.options.width),
        depth_(architecture.options.depth),
        layers_(scope, {.kind = kKind,
                        .atom_features = architecture.atom_features,
                        .width = architecture.options.width,
                        .depth = depth_,
                        .dropout = architecture.options.dropout}) {}

  Encoding plan(const GraphBatch& graph, const PlanOptions& options) const override {
    NeighbourPlan plan = plan_neighbours(graph, depth_, options.sharing);
    return {plan.atoms.molecules, [this, plan = std::move(plan)](const Context& context, Index) {
              return layers_(context, plan);
            }};
  }

 private:
  Index depth_;
  GraphConvolutions layers_;
};

}  // namespace

ModelKind gcn_model() {
  return {.representation = Representation::kBonds,
          .recipe = {.schedule = {.peak_rate = 2e-3}},
          .make_encoder = make<ConvolutionEncoder<Convolution::kGcn>>,
          .training_rows = 8192};
}

ModelKind gin_model() {
  return {.representation = Representation::kBonds,
          .recipe = {.network = {.width = 128}, .schedule = {.peak_rate = 2e-3}},
          .make_encoder = make<ConvolutionEncoder<Convolution::kGin>>,
          .training_rows = 8192};
}

}  // namespace molweave::detail
