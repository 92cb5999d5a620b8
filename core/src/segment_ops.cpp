#include "molweave/core/segment_ops.h"

#include "checks.h"
#include "masks.h"
#include "molweave/core/shaping.h"
#include "molweave/core/tape.h"
#include "row_ops.h"
#include "tensor_access.h"

namespace molweave {
namespace {

using detail::Reduction;

Tensor reduced(std::string_view op, Reduction reduction, const Tensor& data,
               const Segments& segments) {
  detail::check_numeric(op, data);
  detail::check_rows(op, "data", data, segments.size());
  Tensor result =
      detail::allocate_result(op, detail::with_rows(data, segments.count()), data.dtype());
  const detail::RowSource source = detail::rows_by_segment(data, segments);
  detail::reduce_rows(reduction, {&source, 1}, Activation::kNone, result);
  return result;
}

// Calls visit(the segment's row of `result`, its number of rows) for each segment.
template <class Visit>
void for_each_segment(Tensor& result, const Segments& segments, const Visit& visit) {
  const std::span<const Id> offsets = segments.offsets();
  const Index width = detail::row_size(result);
  detail::visit_dtype(result.dtype(), [&]<class T>(T) {
    const std::span<T> values = result.mutable_values<T>();
    for (Index id = 0; id < segments.count(); ++id) {
      visit(values.subspan(id * width, width), offsets[id + 1] - offsets[id]);
    }
  });
}

// Divides each segment's row by its number of rows, if it has any.
Tensor divided_by_sizes(const Tensor& sums, const Segments& segments) {
  Tensor means = sums;
  for_each_segment(means, segments, []<class T>(std::span<T> row, Id size) {
    for (T& value : row) value = static_cast<T>(value / static_cast<T>(std::max(size, 1)));
  });
  return record(std::move(means), {sums}, [segments](const Tensor& grad, InputGrads& inputs) {
    inputs.add(0, divided_by_sizes(grad, segments));
  });
}

Tensor extreme(std::string_view op, Reduction reduction, const Tensor& data,
               const Segments& segments) {
  Tensor extremes = reduced(op, reduction, data, segments);
  for_each_segment(extremes, segments, []<class T>(std::span<T> row, Id size) {
    if (size == 0) std::ranges::fill(row, T{0});
  });
  return record(std::move(extremes), {data},
                [data, segments](const Tensor& grad, const Tensor& result, InputGrads& inputs) {
                  const Tensor winners = detail::same(data, gather(result, segments));
                  const Tensor ties = gather(segment_sum(winners, segments), segments);
                  inputs.add(0, gather(grad, segments) * (winners / ties));
                });
}

}  // namespace

Tensor gather(const Tensor& table, const Segments& segments) {
  detail::check_rows("gather", "the table", table, segments.count());
  Tensor rows =
      detail::allocate_result("gather", detail::with_rows(table, segments.size()), table.dtype());
  detail::copy_rows(table, segments.ids(), rows);
  return record(std::move(rows), {table}, [segments](const Tensor& grad, InputGrads& inputs) {
    inputs.add(0, segment_sum(grad, segments));
  });
}

Tensor segment_sum(const Tensor& data, const Segments& segments) {
  return record(reduced("segment_sum", Reduction::kSum, data, segments), {data},
                [segments](const Tensor& grad, InputGrads& inputs) {
                  inputs.add(0, gather(grad, segments));
                });
}

Tensor segment_mean(const Tensor& data, const Segments& segments) {
  detail::check_numeric("segment_mean", data);
  detail::check_rows("segment_mean", "data", data, segments.size());
  return divided_by_sizes(segment_sum(data, segments), segments);
}

Tensor segment_max(const Tensor& data, const Segments& segments) {
  return extreme("segment_max", Reduction::kMax, data, segments);
}

Tensor segment_min(const Tensor& data, const Segments& segments) {
  return extreme("segment_min", Reduction::kMin, data, segments);
}

}  // namespace molweave
