#include "row_ops.h"

#include <cstring>

#include "molweave/core/detail/parallel.h"
#include "tensor_access.h"

namespace molweave::detail {
namespace {

// `Bytes` is a constant for short rows, which turns each copy into a few moves.
template <class Bytes>
void copy_rows_of(Bytes bytes, const std::byte* table, std::span<const Id> rows, std::byte* out) {
  parallel_for(std::ssize(rows), grain_for(bytes / 4), [=](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      std::memcpy(out + i * bytes, table + rows[i] * bytes, bytes);
  });
}

template <Index kBytes>
using Constant = std::integral_constant<Index, kBytes>;

}  // namespace

void copy_rows(const Tensor& table, std::span<const Id> rows, Tensor& out) {
  const std::byte* from = bytes_of(table);
  std::byte* to = mutable_bytes_of(out);
  switch (const Index bytes = row_size(table) * element_bytes(table.dtype())) {
    case 0: return;
    case 4: return copy_rows_of(Constant<4>(), from, rows, to);
    case 8: return copy_rows_of(Constant<8>(), from, rows, to);
    default: return copy_rows_of(bytes, from, rows, to);
  }
}

// Threads divide the rows taken in plus the rows written, so that large segments do not all fall
// to one of them.
void reduce_rows(Reduction reduction, std::span<const RowSource> sources, Activation activation,
                 Tensor& out) {
  if (out.size() == 0) return;
  const Index rows = out.dim(0);
  const auto work_before = [&](Index row) {
    Index work = row;
    for (const RowSource& source : sources) work += source.offsets[row];
    return work;
  };
  const auto first_row_from = [&](Index work) {
    Index low = 0;
    for (Index high = rows; low < high;) {
      const Index middle = (low + high) / 2;
      work_before(middle) < work ? low = middle + 1 : high = middle;
    }
    return low;
  };
  const RowReduction job{reduction, sources, row_size(out), activation, mutable_bytes_of(out)};
  const auto kernel = kernels_for(out.dtype()).reduce_rows;
  parallel_for(work_before(rows), 2 * grain_for(job.width), [&](Index begin, Index end) {
    kernel(job, first_row_from(begin), first_row_from(end));
  });
}

RowSource rows_by_segment(const Tensor& data, const Segments& segments) {
  return {.table = bytes_of(data),
          .rows = segments.is_sorted() ? nullptr : segments.order().data(),
          .offsets = segments.offsets().data()};
}

}  // namespace molweave::detail
