#include "molweave/core/gather_scatter.h"

#include <numeric>

#include "checks.h"
#include "indices.h"
#include "molweave/core/array_ops.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"
#include "molweave/core/tape.h"
#include "overwriting.h"
#include "row_ops.h"
#include "segment_reduction.h"
#include "tensor_access.h"

namespace molweave {

Tensor detail::gradient_of_last_writes(const Tensor& grad, const Segments& writes,
                                       std::span<bool> replaced) {
  Tensor lost = Tensor::uninitialized({writes.size()}, DType::kBool);
  const std::span<bool> flags = lost.mutable_values<bool>();
  for (Index i = writes.size() - 1; i >= 0; --i)
    flags[i] = std::exchange(replaced[writes.ids()[i]], true);
  const Tensor rows = gather(grad, writes);
  return select(lost, zeros(rows.shape(), rows.dtype()), rows);
}

namespace {

using detail::Reduction;
using detail::Slices;

Slices checked_slices(std::string_view op, const Shape& shape, const Tensor& indices,
                      const Tensor& updates) {
  detail::check_numeric(op, updates);
  detail::checked_size(op, shape, updates.dtype());
  Slices slices(op, indices, shape);
  detail::check_shape(op, "updates", updates, slices.as_indexed);
  return slices;
}

// Returns the rows that were written to.
Slices scatter_in_place(std::string_view op, Reduction reduction, Tensor& target,
                        const Tensor& indices, const Tensor& updates) {
  detail::check_same_dtype(op, target, updates);
  Slices slices = checked_slices(op, target.shape(), indices, updates);
  // This handle makes `target` copy its values first, should they be those of the updates too.
  const Tensor rows = reshape(stop_gradient(updates), slices.row_list);
  detail::scatter_rows(reduction, rows, slices.rows, detail::mutable_bytes_of(target));
  return slices;
}

// The gradients of a table and of the rows that were scattered into it.
std::pair<Tensor, Tensor> scatter_gradients(Reduction reduction, const Tensor& grad,
                                            const Tensor& result, const Tensor& table,
                                            const Tensor& rows, const Segments& writes) {
  if (reduction == Reduction::kSum) return {grad, gather(grad, writes)};
  if (reduction == Reduction::kSubtract) return {grad, -gather(grad, writes)};
  if (reduction == Reduction::kLast) {
    Tensor replaced = zeros({writes.count()}, DType::kBool);
    Tensor of_rows = detail::gradient_of_last_writes(grad, writes, replaced.mutable_values<bool>());
    return {select(replaced, zeros(grad.shape(), grad.dtype()), grad), std::move(of_rows)};
  }
  // An extreme of segments that each begin with the table's own row.
  std::vector<Id> ids(writes.count());
  std::iota(ids.begin(), ids.end(), 0);
  ids.insert(ids.end(), writes.ids().begin(), writes.ids().end());
  const Tensor shares = detail::gradient_of_extremes(
      grad, result, concat({table, rows}, 0), Segments::unsorted(std::move(ids), writes.count()));
  return {slice(shares, 0, 0, writes.count()), slice(shares, 0, writes.count(), shares.dim(0))};
}

Tensor scattered(std::string_view op, Reduction reduction, const Tensor& tensor,
                 const Tensor& indices, const Tensor& updates) {
  Tensor result = tensor;
  const Slices slices = scatter_in_place(op, reduction, result, indices, updates);
  return record(std::move(result), {tensor, updates},
                [=](const Tensor& grad, const Tensor& y, InputGrads& inputs) {
                  const auto [of_table, of_rows] =
                      scatter_gradients(reduction, reshape(grad, slices.table),
                                        reshape(y, slices.table), reshape(tensor, slices.table),
                                        reshape(updates, slices.row_list), slices.rows);
                  inputs.add(0, reshape(of_table, tensor.shape()));
                  inputs.add(1, reshape(of_rows, updates.shape()));
                });
}

}  // namespace

Tensor gather(const Tensor& params, const Tensor& indices, Index axis) {
  axis = detail::checked_axis("gather", params, axis);
  const Shape& shape = params.shape();
  const Shape result = detail::joined(
      detail::joined({shape.begin(), shape.begin() + axis}, indices.shape()), shape, axis + 1);
  detail::checked_size("gather", result, params.dtype());
  const Segments picks = detail::RawIndices("gather", "indices", indices).into(shape[axis]);
  if (axis == 0) return reshape(gather(params, picks), result);

  // The same picks within each entry of the outer axes.
  const Index outer = detail::extent_of(shape, 0, axis);
  const Id count = detail::checked_count("gather", "the number of slices", outer * shape[axis]);
  std::vector<Id> rows;
  rows.reserve(
      detail::checked_count("gather", "the number of slices picked", outer * picks.size()));
  for (Index entry = 0; entry < outer; ++entry) {
    for (const Id pick : picks.ids()) rows.push_back(static_cast<Id>(entry * shape[axis] + pick));
  }
  const Tensor table = reshape(params, detail::joined({count}, shape, axis + 1));
  return reshape(gather(table, Segments::unsorted(std::move(rows), count)), result);
}

Tensor gather_nd(const Tensor& params, const Tensor& indices) {
  const Slices slices("gather_nd", indices, params.shape());
  detail::checked_size("gather_nd", slices.as_indexed, params.dtype());
  return reshape(gather(reshape(params, slices.table), slices.rows), slices.as_indexed);
}

Tensor scatter_nd(const Tensor& indices, const Tensor& updates, const Shape& shape) {
  const Slices slices = checked_slices("scatter_nd", shape, indices, updates);
  return reshape(segment_sum(reshape(updates, slices.row_list), slices.rows), shape);
}

Tensor tensor_scatter_nd_update(const Tensor& tensor, const Tensor& indices,
                                const Tensor& updates) {
  return scattered("tensor_scatter_nd_update", Reduction::kLast, tensor, indices, updates);
}

Tensor tensor_scatter_nd_add(const Tensor& tensor, const Tensor& indices, const Tensor& updates) {
  return scattered("tensor_scatter_nd_add", Reduction::kSum, tensor, indices, updates);
}

Tensor tensor_scatter_nd_sub(const Tensor& tensor, const Tensor& indices, const Tensor& updates) {
  return scattered("tensor_scatter_nd_sub", Reduction::kSubtract, tensor, indices, updates);
}

Tensor tensor_scatter_nd_min(const Tensor& tensor, const Tensor& indices, const Tensor& updates) {
  return scattered("tensor_scatter_nd_min", Reduction::kMin, tensor, indices, updates);
}

Tensor tensor_scatter_nd_max(const Tensor& tensor, const Tensor& indices, const Tensor& updates) {
  return scattered("tensor_scatter_nd_max", Reduction::kMax, tensor, indices, updates);
}

void scatter_nd_update(Tensor& target, const Tensor& indices, const Tensor& updates) {
  scatter_in_place("scatter_nd_update", Reduction::kLast, target, indices, updates);
}

void scatter_nd_add(Tensor& target, const Tensor& indices, const Tensor& updates) {
  scatter_in_place("scatter_nd_add", Reduction::kSum, target, indices, updates);
}

void scatter_nd_sub(Tensor& target, const Tensor& indices, const Tensor& updates) {
  scatter_in_place("scatter_nd_sub", Reduction::kSubtract, target, indices, updates);
}

void scatter_nd_min(Tensor& target, const Tensor& indices, const Tensor& updates) {
  scatter_in_place("scatter_nd_min", Reduction::kMin, target, indices, updates);
}

void scatter_nd_max(Tensor& target, const Tensor& indices, const Tensor& updates) {
  scatter_in_place("scatter_nd_max", Reduction::kMax, target, indices, updates);
}

}  // namespace molweave
