#include "molweave/core/detail/cbow_steps.h"

#include "kernels/kernels.h"

namespace molweave::detail {

void cbow_steps(const CbowSteps& steps) { kernels_for(DType::kF32).cbow(steps); }

}  // namespace molweave::detail
