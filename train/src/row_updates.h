// Steps that several optimizers share.
#pragma once

#include <cmath>

#include "molweave/core/detail/adam_step.h"
#include "molweave/core/gather_scatter.h"
#include "molweave/core/reduce.h"
#include "molweave/core/segment_ops.h"
#include "molweave/train/optimizers.h"

namespace molweave::detail {

/// The rows of `x` that `rows` names, or all of them.
inline Tensor rows_of(const Tensor& x, const std::optional<Segments>& rows) {
  return rows ? gather(x, *rows) : x;
}

inline void add_to_rows(Tensor& x, const std::optional<Segments>& rows, const Tensor& change) {
  if (rows) return scatter_nd_add(x, view(rows->ids(), {rows->size(), 1}), change);
  x = x + change;
}

inline double squared_norm(const Tensor& x) {
  const Tensor precise = cast(x, DType::kF64);
  return sum(precise * precise).item();
}

inline AdamCoefficients adam_coefficients(const AdamOptions& options, double rate, Index step) {
  const auto steps = static_cast<double>(step);
  const double root_correction = std::sqrt(1 - std::pow(options.beta2, steps));
  return {.beta1 = options.beta1,
          .beta2 = options.beta2,
          .step_size = rate * root_correction / (1 - std::pow(options.beta1, steps)),
          .epsilon = options.epsilon * (options.epsilon_after_correction ? root_correction : 1)};
}

}  // namespace molweave::detail
