// First values for parameters. All are f32.
#pragma once

#include <functional>

#include "molweave/core/random.h"
#include "molweave/core/tensor.h"

namespace molweave {

using Initializer = std::function<Tensor(RandomKey, const Shape&)>;

Initializer constant(double value);
Initializer uniform(double low, double high);
/// Normal about 0; values more than twice `deviation` away are drawn again.
Initializer truncated_normal(double deviation);
/// Uniform within 1 / sqrt(fan_in) of zero, as in PyTorch's linear layers.
Initializer fan_in_uniform(Index fan_in);

// The rest take shapes of the form [kernel's extents..., inputs, outputs], and throw ShapeError
// for one that does not suit them.

/// Uniform with the variance 2 / (fan_in + fan_out). Glorot and Bengio, 2010.
Initializer glorot_uniform();
/// With all axes but the last taken as one, the rows or the columns, whichever are fewer, are
/// orthogonal and of length `gain`. Saxe et al., 2014.
Initializer orthogonal(double gain = 1);
/// For a kernel of rank 3 to 5 with no more inputs than outputs: zero but at its centre, which has
/// orthogonal rows of length `gain`. A convolution then starts out keeping every norm, however deep
/// it is stacked. Xiao et al., 2018.
Initializer delta_orthogonal(double gain = 1);
/// The same from given standard normal numbers, [outputs, outputs], and in their type.
Tensor delta_orthogonal_kernel(const Shape& shape, const Tensor& normal, double gain = 1);

}  // namespace molweave
