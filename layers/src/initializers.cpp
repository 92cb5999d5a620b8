#include "molweave/layers/initializers.h"

#include <algorithm>
#include <cmath>

#include "molweave/core/detail/decompositions.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/elementwise.h"
#include "molweave/core/gather_scatter.h"
#include "molweave/core/shaping.h"

namespace molweave {
namespace {

// The number of rows when all axes but the last are taken as one.
Index fan_in_of(std::string_view name, const Shape& shape) {
  if (shape.size() < 2 || std::ranges::min(shape) < 1) {
    detail::fail<ShapeError>("{}: shape {} has no inputs and outputs", name, to_string(shape));
  }
  return Tensor::uninitialized(shape).size() / shape.back();  // That refuses one that overflows.
}

}  // namespace

Initializer constant(double value) {
  return [value](RandomKey, const Shape& shape) { return full(shape, value); };
}

Initializer uniform(double low, double high) {
  return [=](RandomKey key, const Shape& shape) { return random_uniform(key, shape, low, high); };
}

Initializer truncated_normal(double deviation) {
  return
      [=](RandomKey key, const Shape& shape) { return random_normal(key, shape, 2) * deviation; };
}

Initializer fan_in_uniform(Index fan_in) {
  const double bound = 1 / std::sqrt(static_cast<double>(std::max<Index>(fan_in, 1)));
  return uniform(-bound, bound);
}

Initializer glorot_uniform() {
  return [](RandomKey key, const Shape& shape) {
    const Index fan_in = fan_in_of("glorot_uniform", shape);
    const Index fan_out = fan_in / shape[shape.size() - 2] * shape.back();
    const double bound = std::sqrt(6 / static_cast<double>(fan_in + fan_out));
    return random_uniform(key, shape, -bound, bound);
  };
}

Initializer orthogonal(double gain) {
  return [gain](RandomKey key, const Shape& shape) {
    const Index rows = fan_in_of("orthogonal", shape);
    const Index columns = shape.back();
    const Tensor tall = detail::orthonormal_columns(
        random_normal(key, {std::max(rows, columns), std::min(rows, columns)}));
    return reshape(rows < columns ? transpose(tall) : tall, shape) * gain;
  };
}

Initializer delta_orthogonal(double gain) {
  return [gain](RandomKey key, const Shape& shape) {
    const Index outputs = shape.empty() ? 0 : shape.back();
    return delta_orthogonal_kernel(shape, random_normal(key, {outputs, outputs}), gain);
  };
}

Tensor delta_orthogonal_kernel(const Shape& shape, const Tensor& normal, double gain) {
  fan_in_of("delta_orthogonal", shape);
  const Index inputs = shape[shape.size() - 2];
  const Index outputs = shape.back();
  if (shape.size() < 3 || shape.size() > 5 || inputs > outputs ||
      normal.shape() != Shape{outputs, outputs}) {
    detail::fail<ShapeError>(
        "delta_orthogonal: shape {} must have rank 3 to 5 and no more inputs than outputs, and the "
        "normal numbers, {}, must be [outputs, outputs]",
        to_string(shape), to_string(normal.shape()));
  }
  std::vector<Index> centre(shape.begin(), shape.end() - 2);
  for (Index& position : centre) position = (position - 1) / 2;
  const Tensor rows = slice(detail::orthonormal_columns(normal), 0, 0, inputs) * gain;
  return scatter_nd(tensor<Index>(centre, {1, std::ssize(centre)}),
                    reshape(rows, {1, inputs, outputs}), shape);
}

}  // namespace molweave
