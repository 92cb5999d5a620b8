#include "molweave/layers/dtnn.h"

#include "geometric.h"

namespace molweave::detail {
namespace {

// As in the paper, atoms' states are half as wide as the space of factors.
class DtnnEncoder : public GeometricEncoder<DtnnStep> {
 public:
  DtnnEncoder(const Scope& scope, const Architecture& architecture)
      : GeometricEncoder(scope, architecture.options,
                         DtnnStepOptions{.width = (architecture.options.width + 1) / 2,
                                         .factors = architecture.options.width,
                                         .gaussians = architecture.options.gaussians},
                         Activation::kTanh) {}
};

}  // namespace

ModelKind dtnn_model() {
  return {.representation = Representation::kGeometry,
          .recipe = geometric_recipe(),
          .make_encoder = make<DtnnEncoder>,
          .training_rows = 4096};
}

}  // namespace molweave::detail
