// Set operations along the last axis, and the span scores that are built on them.
#pragma once

#include "molweave/core/sparse.h"

namespace molweave {

/// An array of sets: the values along the last axis of a dense or sparse tensor of rank 2 or more.
/// Repeated values count once. Converts from either kind of tensor.
class Sets {
 public:
  Sets(const Tensor& dense);
  /// Throws OrderError unless the entries are in row-major order.
  Sets(SparseTensor sparse);

  const SparseTensor& entries() const { return entries_; }

 private:
  SparseTensor entries_;
};

/// The operands have one type, and shapes that differ only in the last axis. Each resulting set is
/// sorted and starts in column 0; the last extent is that of the largest. NaN throws
/// InvalidArgument.
SparseTensor set_intersection(const Sets& a, const Sets& b);
SparseTensor set_union(const Sets& a, const Sets& b);
/// What is in `a` and not in `b`.
SparseTensor set_difference(const Sets& a, const Sets& b);

/// The number of different values in each set, as i32.
Tensor set_size(const Sets& sets);

/// Three integer vectors of one length.
struct Spans {
  Tensor begin;
  Tensor end;
  Tensor label;
};

struct SpanCounts {
  Index true_positives = 0;
  Index false_positives = 0;
  Index false_negatives = 0;

  /// Each is 0 where it would divide by 0.
  double precision() const;
  double recall() const;
  double f1() const;
};

/// A predicted span is right if a gold one has the same begin, end and label.
/// Throws InvalidArgument if either side holds a span twice.
SpanCounts span_counts(const Spans& predicted, const Spans& gold);

}  // namespace molweave
