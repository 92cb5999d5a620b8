// From tensors of raw indices to checked Segments. `op` and `name` go into error messages.
#pragma once

#include <string>
#include <string_view>

#include "molweave/core/segments.h"
#include "molweave/core/tensor.h"

namespace molweave::detail {

/// Throws InvalidArgument unless `x` is i32 or i64.
void check_integers(std::string_view op, std::string_view name, const Tensor& x);

/// Such as "ids[1, 0]", for element `position` of a tensor of `shape`.
std::string element_name(std::string_view name, const Shape& shape, Index position);

/// A tensor of indices, of any shape, that has been read once.
class RawIndices {
 public:
  RawIndices(std::string_view op, std::string_view name, const Tensor& indices);

  bool has_negative() const { return lowest_ < 0; }
  /// The largest index + 1. Throws RangeError if any is negative, or too large to be a row.
  Index implied_count() const;

  /// Throws RangeError for an index at or past `count`.
  void check_below(Index count) const;
  /// Throws OrderError if the indices decrease.
  void check_sorted() const;
  /// Throws OrderError unless they start at 0 and skip nothing.
  void check_contiguous() const;

  /// Throws RangeError for an index outside [0, count). Shares i32 indices instead of copying them.
  Segments into(Index count) const;

 private:
  void check_not_negative() const;
  // The first element for which test(it, the one before it) holds, as "ids[3] = 7".
  template <class Test>
  std::string first_where(const Test& test) const;

  std::string_view op_;
  std::string_view name_;
  Tensor indices_;
  Index lowest_ = 0;
  Index highest_ = -1;
  bool sorted_ = true;
};

/// What the coordinates of an _nd op name in a tensor of some shape.
struct Slices {
  Slices(std::string_view op, const Tensor& indices, const Shape& shape);

  Segments rows;     // Into the tensor, seen as one row for each slice.
  Shape table;       // The tensor's shape, seen so.
  Shape row_list;    // [the number of slices named, a slice's shape...]
  Shape as_indexed;  // [the shape of the indices less its last axis..., a slice's shape...]
};

/// `data` as one row for each element of `indices`. Throws ShapeError unless their shape begins
/// its.
Tensor rows_for(std::string_view op, std::string_view name, const Tensor& indices,
                const Tensor& data);

/// `front`, then the extents of `shape` from axis `first` on.
Shape joined(Shape front, const Shape& shape, Index first = 0);

}  // namespace molweave::detail
