// Losses, one for each label. A label that is NaN is missing: its loss and gradient are 0.
//
// Labels are constants, of any type. Misfitting shapes throw ShapeError.
#pragma once

#include "molweave/core/tensor.h"

namespace molweave {

/// (prediction - label)^2, for two tensors of one shape.
Tensor squared_error(const Tensor& predictions, const Tensor& labels);

/// |prediction - label|, likewise.
Tensor absolute_error(const Tensor& predictions, const Tensor& labels);

/// -label log(p) - (1 - label) log(1 - p) with p = sigmoid(logit), for two tensors of one shape.
Tensor binary_cross_entropy(const Tensor& logits, const Tensor& labels);

/// -log(softmax(logits)[label]): [rows, classes] and [rows] -> [rows].
/// Throws RangeError for a label that is not the number of a class.
Tensor cross_entropy(const Tensor& logits, const Tensor& labels);

}  // namespace molweave
