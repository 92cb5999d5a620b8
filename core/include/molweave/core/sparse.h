// Sparse tensors, as coordinates and values.
#pragma once

#include "molweave/core/tensor.h"

namespace molweave {

/// Entries may come in any order, and coordinates may repeat; ops say where that matters.
/// The dense shape may be far larger than any tensor.
class SparseTensor {
 public:
  /// `indices` is [entries, rank], i32 or i64, and `values` is [entries]. Throws ShapeError, or
  /// RangeError for a coordinate outside `dense_shape`.
  SparseTensor(const Tensor& indices, Tensor values, Shape dense_shape);

  /// Always i64.
  const Tensor& indices() const { return indices_; }
  const Tensor& values() const { return values_; }
  const Shape& dense_shape() const { return dense_shape_; }
  Index rank() const { return std::ssize(dense_shape_); }
  Index entry_count() const { return values_.size(); }

  /// One entry's coordinates. Throws RangeError if there is no such entry.
  std::span<const Index> coordinates(Index entry) const;

 private:
  Tensor indices_;
  Tensor values_;
  Shape dense_shape_;
};

/// Sorts the entries into row-major order; equal coordinates keep theirs. Differentiable in the
/// values.
SparseTensor sparse_reorder(const SparseTensor& sparse);

struct SparseToDenseOptions {
  /// Throw OrderError unless the entries are in row-major order, without repeats. If this is
  /// false, the last of repeated entries wins.
  bool validate_indices = true;
};

/// The scalar `default_value` stands where there is no entry. Differentiable in it and the values.
Tensor sparse_to_dense(const SparseTensor& sparse, const Tensor& default_value,
                       const SparseToDenseOptions& options = {});

/// For each row, ceil((its last column + 1) / elements_per_step), as i64; 0 for an empty row.
/// Takes rank 2 or more. Throws OrderError if rows decrease.
Tensor sequence_length_from_sparse_tensor(const SparseTensor& sparse, Index elements_per_step = 1);

/// For rank 2. The last entry of each row is its key: that entry is dropped, and its column becomes
/// the row of the others. Entries keep their order. Throws OrderError if rows decrease,
/// InvalidArgument if one is skipped, and RangeError for a key past the dense shape's rows.
SparseTensor remap_keys(const SparseTensor& sparse);

}  // namespace molweave
