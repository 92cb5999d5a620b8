#include "molweave/core/detail/adam_step.h"

#include "checks.h"
#include "kernels/kernels.h"
#include "molweave/core/detail/parallel.h"
#include "tensor_access.h"

namespace molweave::detail {

void adam_step(Tensor& value, Tensor& mean, Tensor& square, const Tensor& grad,
               const AdamCoefficients& coefficients) {
  check_float("Adam", value);
  for (const Tensor* other : std::initializer_list<const Tensor*>{&grad, &mean, &square}) {
    check_same_dtype("Adam", value, *other);
    check_shape("Adam", "a gradient or moment", *other, value.shape());
  }
  const AdamArrays arrays{mutable_bytes_of(value), mutable_bytes_of(mean), mutable_bytes_of(square),
                          bytes_of(grad)};
  const auto kernel = kernels_for(value.dtype()).adam;
  parallel_for(value.size(), grain_for(3),
               [&](Index begin, Index end) { kernel(arrays, coefficients, begin, end); });
}

}  // namespace molweave::detail
