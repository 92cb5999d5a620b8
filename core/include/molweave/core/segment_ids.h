// Segment reductions that take raw ids, under TensorFlow's names. docs/primitives.md has examples.
//
// Each checks its ids (i32 or i64), builds a Segments and calls the op of segment_ops.h, whose
// rules for types, ties, NaN and gradients hold here too. To use one index many times, build the
// Segments yourself. Errors are ShapeError, RangeError or OrderError, with the position and value.
#pragma once

#include <optional>

#include "molweave/core/tensor.h"

namespace molweave {

struct SortedIdsOptions {
  /// Demand that ids start at 0 and rise by at most 1, so that no segment is empty.
  bool strict = false;
};

/// [rows, ...] and ids [rows] that do not decrease -> [last id + 1, ...].
/// An id that is skipped gives 0, or 1 for the product.
Tensor segment_sum(const Tensor& data, const Tensor& ids, const SortedIdsOptions& options = {});
Tensor segment_mean(const Tensor& data, const Tensor& ids, const SortedIdsOptions& options = {});
Tensor segment_max(const Tensor& data, const Tensor& ids, const SortedIdsOptions& options = {});
Tensor segment_min(const Tensor& data, const Tensor& ids, const SortedIdsOptions& options = {});
Tensor segment_prod(const Tensor& data, const Tensor& ids, const SortedIdsOptions& options = {});

/// [ids' shape..., ...] and ids below `count` in any order -> [count, ...]. Rows with a negative id
/// are dropped. An empty segment gives 0, but 1 for the product, the type's lowest finite value
/// for the maximum, and its highest for the minimum.
Tensor unsorted_segment_sum(const Tensor& data, const Tensor& ids, Index count);
Tensor unsorted_segment_mean(const Tensor& data, const Tensor& ids, Index count);
Tensor unsorted_segment_max(const Tensor& data, const Tensor& ids, Index count);
Tensor unsorted_segment_min(const Tensor& data, const Tensor& ids, Index count);
Tensor unsorted_segment_prod(const Tensor& data, const Tensor& ids, Index count);
/// The sum over the square root of the number of rows.
Tensor unsorted_segment_sqrt_n(const Tensor& data, const Tensor& ids, Index count);

/// Reduces the rows data[indices[i]] by sorted ids[i], without copying them. The result has `count`
/// rows, by default the last id + 1. An empty segment gives 0.
Tensor sparse_segment_sum(const Tensor& data, const Tensor& indices, const Tensor& ids,
                          std::optional<Index> count = {});
Tensor sparse_segment_mean(const Tensor& data, const Tensor& indices, const Tensor& ids,
                           std::optional<Index> count = {});
Tensor sparse_segment_sqrt_n(const Tensor& data, const Tensor& indices, const Tensor& ids,
                             std::optional<Index> count = {});

/// With ids [rows] in any order, each in [0, count).
Tensor segment_softmax(const Tensor& data, const Tensor& ids, Index count);

}  // namespace molweave
