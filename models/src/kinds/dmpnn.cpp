#include "molweave/layers/dmpnn.h"

#include "model_kind.h"
#include "molweave/layers/detail/message_plan.h"

namespace molweave::detail {
namespace {

class DmpnnEncoder : public Encoder {
 public:
  DmpnnEncoder(const Scope& scope, const Architecture& architecture)
      : Encoder(architecture.options.width),
        depth_(architecture.options.depth),
        flow_{architecture.options.undirected, architecture.options.atom_messages},
        layer_(scope, {.atom_features = architecture.atom_features,
                       .bond_features = architecture.bond_features,
                       .width = architecture.options.width,
                       .depth = depth_,
                       .dropout = architecture.options.dropout,
                       .activation = architecture.options.activation,
                       .bias = architecture.options.message_bias,
                       .undirected = flow_.undirected,
                       .atom_messages = flow_.with_reverse}) {}

  Encoding plan(const GraphBatch& graph, const PlanOptions& options) const override {
    const auto plan = std::make_shared<MessagePlan>(
        plan_messages(graph, depth_, options.sharing, options.cache, flow_));
    return {plan->atoms.molecules, [this, plan](const Context& context, Index member) {
              return layer_(context, *plan, member);
            }};
  }

 private:
  Index depth_;
  Flow flow_;
  Dmpnn layer_;
};

}  // namespace

ModelKind dmpnn_model() {
  return {.representation = Representation::kBonds,
          .make_encoder = make<DmpnnEncoder>,
          .training_rows = 8192,
          .caches_messages = true};
}

}  // namespace molweave::detail
