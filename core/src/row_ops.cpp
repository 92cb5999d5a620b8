#include "row_ops.h"

#include <cstring>

#include "molweave/core/detail/parallel.h"
#include "molweave/core/runtime.h"
#include "tensor_access.h"

namespace molweave::detail {

void copy_rows(const Tensor& table, std::span<const Id> rows, Tensor& out) {
  if (out.size() == 0) return;
  const RowMove job{bytes_of(table), rows, row_size(table), mutable_bytes_of(out)};
  if (table.dtype() == DType::kBool) {  // Masks have no kernels.
    for (Index i = 0; i < std::ssize(rows); ++i) {
      std::memcpy(static_cast<bool*>(job.to) + i * job.width, bytes_of(table) + rows[i] * job.width,
                  job.width);
    }
    return;
  }
  const auto kernel = kernels_for(table.dtype()).gather_rows;
  parallel_for(std::ssize(rows), grain_for(job.width),
               [&](Index begin, Index end) { kernel(job, begin, end); });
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

// Each thread owns a range of segments and picks their rows out of all the ids, so that every
// element has one writer and one order.
void scatter_rows(Reduction reduction, const Tensor& data, const Segments& segments, void* out) {
  if (data.size() == 0) return;
  const RowMove job{bytes_of(data), segments.ids(), row_size(data), out};
  const auto kernel = kernels_for(data.dtype()).scatter_rows;
  const Index owners = std::clamp<Index>(segments.size() / grain_for(job.width), 1, thread_count());
  parallel_for(owners, 1, [&](Index begin, Index end) {
    kernel(reduction, job, segments.count() * begin / owners, segments.count() * end / owners);
  });
}

// Sorting the ids repays itself only if each of them stands for a long row.
void reduce_by_segment(Reduction reduction, const Tensor& data, const Segments& segments,
                       Tensor& out) {
  constexpr Index kLongRow = 192;
  if (segments.is_sorted() || row_size(data) >= kLongRow) {
    const RowSource source{.table = bytes_of(data),
                           .rows = segments.is_sorted() ? nullptr : segments.order().data(),
                           .offsets = segments.offsets().data()};
    return reduce_rows(reduction, {&source, 1}, Activation::kNone, out);
  }
  visit_dtype(out.dtype(), [&]<class T>(T) { fill(out, identity_of<T>(reduction)); });
  scatter_rows(reduction, data, segments, mutable_bytes_of(out));
}

}  // namespace molweave::detail
