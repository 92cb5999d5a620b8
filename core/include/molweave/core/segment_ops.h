// Differentiable gathers and reductions over a ready Segments.
//
// Data is f32, f64, i32 or i64, of rank 1 or more; a row is everything after the first axis. Rows
// are combined in their own order, so sorted and unsorted ids, at any thread count, give the same
// bits. Integers wrap on overflow. A number of rows that does not fit the Segments throws
// ShapeError.
#pragma once

#include <vector>

#include "molweave/core/elementwise.h"
#include "molweave/core/segments.h"
#include "molweave/core/tensor.h"

namespace molweave {

/// Gives each row its segment's entry: [segments.count(), ...] -> [segments.size(), ...].
/// The gradient is row-sparse.
Tensor gather(const Tensor& table, const Segments& segments);

/// Each of these maps [segments.size(), ...] -> [segments.count(), ...]. Empty segments give 0.
Tensor segment_sum(const Tensor& data, const Segments& segments);
/// Integer means are truncated toward zero.
Tensor segment_mean(const Tensor& data, const Segments& segments);
/// A NaN anywhere in a segment gives NaN. Tied extremes share the gradient equally.
Tensor segment_max(const Tensor& data, const Segments& segments);
Tensor segment_min(const Tensor& data, const Segments& segments);

/// Empty segments give 1.
Tensor segment_prod(const Tensor& data, const Segments& segments);

/// exp(x) over its sum within x's segment, for each column, without overflow. Takes floats, and
/// keeps their shape. -inf gets 0, unless the whole segment is -inf, which gives NaN.
Tensor segment_softmax(const Tensor& data, const Segments& segments);

/// Link i leads from row source.ids()[i] of a table to row target.ids()[i] of a result.
struct Links {
  Segments source;
  Segments target;
};

struct GatherTerm {
  Tensor table;
  Links links;
};

/// activation(the sum over terms of segment_sum(gather(table, source), target)), in one pass and
/// without the gathered rows: one step of message passing. Takes one or more terms of one type,
/// row shape and target count; each result row adds them in order, link by link.
Tensor gather_sum(const std::vector<GatherTerm>& terms, Activation activation = Activation::kNone);

/// Link i reads row rows.ids()[i] of a float matrix.
struct Factor {
  Tensor table;
  Segments rows;
};

/// segment_sum(gather(a) * gather(b), target), in one pass and without the gathered rows: messages
/// under a filter or under attention. `b` may have fewer columns than `a` if they divide a's
/// evenly; each then scales one group of neighbouring columns.
Tensor gather_product_sum(const Factor& a, const Factor& b, const Segments& target);

/// The same for factors of one width, with the columns also summed in `groups` equal groups.
/// -> [target.count(), groups].
Tensor gather_dot_sum(const Factor& a, const Factor& b, const Segments& target, Index groups);

}  // namespace molweave
