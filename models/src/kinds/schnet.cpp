#include "molweave/layers/schnet.h"

#include "geometric.h"

namespace molweave::detail {
namespace {

class SchNetEncoder : public GeometricEncoder<SchNetInteraction> {
 public:
  SchNetEncoder(const Scope& scope, const Architecture& architecture)
      : GeometricEncoder(scope, architecture.options,
                         SchNetOptions{.width = architecture.options.width,
                                       .gaussians = architecture.options.gaussians},
                         Activation::kShiftedSoftplus) {}
};

}  // namespace

ModelKind schnet_model() {
  return {.representation = Representation::kGeometry,
          .recipe = geometric_recipe(),
          .make_encoder = make<SchNetEncoder>,
          .training_rows = 4096};
}

}  // namespace molweave::detail
