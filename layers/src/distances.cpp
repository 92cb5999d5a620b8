#include "molweave/layers/distances.h"

#include <cmath>
#include <numbers>

#include "molweave/core/detail/fail.h"
#include "molweave/core/matmul.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"
#include "molweave/core/tape.h"

namespace molweave {

Tensor ExpandedDistances::faded(const Tensor& filters) const {
  if (!envelope) return filters;
  const Segments each = Segments::uniform(filters.dim(0), 1);
  return gather_product_sum({filters, each}, {*envelope, each}, each);
}

ExpandedDistances expand_distances(const Tensor& distances, const DistanceOptions& options) {
  constexpr double kTail = 1e-12;  // Cut off, since subnormal numbers would slow every product.
  const auto [count, cutoff] = options;
  if (count < 2 || !(cutoff > 0) || std::isinf(cutoff) || distances.rank() != 1) {
    detail::fail<InvalidArgument>(
        "expand_distances: {} gaussians, cutoff {}, shape {}; expected at least 2, a positive "
        "number and a vector",
        count, cutoff, to_string(distances.shape()));
  }
  const DType dtype = distances.dtype();
  const Tensor column = reshape(stop_gradient(distances), {distances.size(), 1});

  // (d - centre) / (spacing sqrt(2)) is linear in d.
  constexpr double kStep = 1 / std::numbers::sqrt2;
  Tensor shifts = Tensor::uninitialized({count}, DType::kF64);
  for (double number = 0; double& shift : shifts.mutable_values<double>())
    shift = -kStep * number++;
  const Tensor slopes = full({1, count}, kStep * static_cast<double>(count - 1) / cutoff, dtype);
  const Tensor z = linear(column, slopes, cast(shifts, dtype));

  Tensor envelope = cast(column, DType::kF64);
  for (double& d : envelope.mutable_values<double>()) {
    d = d >= cutoff ? 0 : (1 + std::cos(std::numbers::pi * d / cutoff)) / 2;
  }
  return {relu(exp(-(z * z)) - kTail), cast(envelope, dtype)};
}

}  // namespace molweave
