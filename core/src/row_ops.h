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

/// The rows of `data`, grouped by `segments`.
RowSource rows_by_segment(const Tensor& data, const Segments& segments);

}  // namespace molweave::detail
