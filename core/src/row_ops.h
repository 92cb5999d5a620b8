// Threaded drivers of the row kernels. They check nothing and record nothing.
#pragma once

#include <span>

#include "kernels/kernels.h"
#include "molweave/core/segments.h"

namespace molweave::detail {

/// Row i of `out` becomes row rows[i] of `table`.
void copy_rows(const Tensor& table, std::span<const Id> rows, Tensor& out);

/// Fills every row of `out` from `sources`, whose tables have its type and row size.
void reduce_rows(Reduction reduction, std::span<const RowSource> sources, Activation activation,
                 Tensor& out);

/// Combines each row of `data`, in order, into its segment's row of `out`.
void scatter_rows(Reduction reduction, const Tensor& data, const Segments& segments, void* out);

/// Fills `out` with the reduction of each segment, by whichever of the last two is faster.
void reduce_by_segment(Reduction reduction, const Tensor& data, const Segments& segments,
                       Tensor& out);

}  // namespace molweave::detail
