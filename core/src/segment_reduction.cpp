#include "segment_reduction.h"

#include <cmath>
#include <limits>

#include "checks.h"
#include "masks.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/tape.h"
#include "row_ops.h"
#include "tensor_access.h"

namespace molweave::detail {
namespace {

// Calls visit(the segment's row of `result`, its number of rows) for each segment.
template <class Visit>
void for_each_segment(Tensor& result, const Segments& segments, const Visit& visit) {
  const std::span<const Id> offsets = segments.offsets();
  const Index width = row_size(result);
  visit_dtype(result.dtype(), [&]<class T>(T) {
    const std::span<T> values = result.mutable_values<T>();
    for (Index id = 0; id < segments.count(); ++id) {
      visit(values.subspan(id * width, width), offsets[id + 1] - offsets[id]);
    }
  });
}

Tensor combined(std::string_view name, Reduction reduction, const Tensor& data,
                const Segments& segments) {
  Tensor result = allocate_result(name, with_rows(data, segments.count()), data.dtype());
  reduce_by_segment(reduction, data, segments, result);
  return result;
}

Tensor sums(std::string_view name, const Tensor& data, const Segments& segments) {
  return record(combined(name, Reduction::kSum, data, segments), {data},
                [segments](const Tensor& grad, InputGrads& inputs) {
                  inputs.add(0, gather(grad, segments));
                });
}

// A row's derivative is the product of the others. Zeros are counted apart, not divided by.
Tensor products(std::string_view name, const Tensor& data, const Segments& segments) {
  return record(combined(name, Reduction::kProduct, data, segments), {data},
                [data, segments](const Tensor& grad, InputGrads& inputs) {
                  const Tensor zero = zeros({}, data.dtype());
                  const Tensor is_zero = same(data, zero);
                  const Tensor other_zeros =
                      gather(segment_sum(is_zero, segments), segments) - is_zero;
                  const Tensor factors = data + is_zero;
                  const Tensor others = gather(segment_prod(factors, segments), segments) / factors;
                  inputs.add(0, gather(grad, segments) * others * same(other_zeros, zero));
                });
}

Tensor extremes(std::string_view name, SegmentOp op, const Tensor& data, const Segments& segments) {
  const bool largest = op == SegmentOp::kMax || op == SegmentOp::kMaxOrLowest;
  Tensor result = combined(name, largest ? Reduction::kMax : Reduction::kMin, data, segments);
  for_each_segment(result, segments, [op]<class T>(std::span<T> row, Id size) {
    if (size > 0) return;
    std::ranges::fill(row, op == SegmentOp::kMaxOrLowest    ? std::numeric_limits<T>::lowest()
                           : op == SegmentOp::kMinOrHighest ? std::numeric_limits<T>::max()
                                                            : T{0});
  });
  return record(std::move(result), {data},
                [data, segments](const Tensor& grad, const Tensor& y, InputGrads& inputs) {
                  inputs.add(0, gradient_of_extremes(grad, y, data, segments));
                });
}

}  // namespace

Tensor reduce_segments(std::string_view name, SegmentOp op, const Tensor& data,
                       const Segments& segments) {
  check_numeric(name, data);
  check_rows(name, "data", data, segments.size());
  switch (op) {
    case SegmentOp::kSum:
    case SegmentOp::kMean:
    case SegmentOp::kSqrtN: return normalize_sums(op, sums(name, data, segments), segments);
    case SegmentOp::kProduct: return products(name, data, segments);
    default: return extremes(name, op, data, segments);
  }
}

Tensor normalize_sums(SegmentOp op, const Tensor& sums, const Segments& segments) {
  if (op == SegmentOp::kSum) return sums;
  Tensor result = sums;
  for_each_segment(result, segments, [op]<class T>(std::span<T> row, Id size) {
    if (size <= 1) return;
    const auto divide = [&](auto divisor) {
      for (T& value : row) value = static_cast<T>(value / divisor);
    };
    op == SegmentOp::kMean ? divide(static_cast<T>(size)) : divide(std::sqrt(size));
  });
  return record(std::move(result), {sums}, [op, segments](const Tensor& grad, InputGrads& inputs) {
    inputs.add(0, normalize_sums(op, grad, segments));
  });
}

Tensor gradient_of_extremes(const Tensor& grad, const Tensor& result, const Tensor& data,
                            const Segments& segments) {
  const Tensor winners = same(data, gather(result, segments));
  return gather(grad, segments) * (winners / gather(segment_sum(winners, segments), segments));
}

}  // namespace molweave::detail
