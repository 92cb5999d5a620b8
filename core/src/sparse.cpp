#include "molweave/core/sparse.h"

#include <numeric>

#include "checks.h"
#include "indices.h"
#include "molweave/core/gather_scatter.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"
#include "sparse_order.h"
#include "tensor_access.h"

namespace molweave {

using detail::fail;

namespace {

bool precedes(const SparseTensor& sparse, Index a, Index b) {
  return std::ranges::lexicographical_compare(sparse.coordinates(a), sparse.coordinates(b));
}

std::string coordinates_of(const SparseTensor& sparse, Index entry) {
  const std::span<const Index> coordinates = sparse.coordinates(entry);
  return to_string(Shape(coordinates.begin(), coordinates.end()));
}

Index row_of(const SparseTensor& sparse, Index entry) { return sparse.coordinates(entry)[0]; }

void check_rows_sorted(std::string_view op, const SparseTensor& sparse) {
  for (Index entry = 1; entry < sparse.entry_count(); ++entry) {
    if (row_of(sparse, entry) >= row_of(sparse, entry - 1)) continue;
    fail<OrderError>(
        "{}: indices[{}] = {} follows row {}; rows must not decrease (use sparse_reorder)", op,
        entry, coordinates_of(sparse, entry), row_of(sparse, entry - 1));
  }
}

}  // namespace

void detail::check_row_major(std::string_view op, const SparseTensor& sparse) {
  for (Index entry = 1; entry < sparse.entry_count(); ++entry) {
    if (precedes(sparse, entry - 1, entry)) continue;
    fail<OrderError>("{}: indices[{}] = {} {}", op, entry, coordinates_of(sparse, entry),
                     precedes(sparse, entry, entry - 1) ? "is out of order (use sparse_reorder)"
                                                        : "is repeated");
  }
}

SparseTensor::SparseTensor(const Tensor& indices, Tensor values, Shape dense_shape)
    : values_(std::move(values)), dense_shape_(std::move(dense_shape)) {
  constexpr std::string_view kOp = "SparseTensor";
  detail::check_integers(kOp, "indices", indices);
  detail::check_rank(kOp, "values", values_, 1);
  detail::checked_count(kOp, "the number of entries", entry_count());
  detail::check_shape(kOp, "indices", indices, {entry_count(), rank()});
  if (std::ranges::any_of(dense_shape_, [](Index extent) { return extent < 0; })) {
    fail<ShapeError>("{}: dense shape {} has a negative extent", kOp, to_string(dense_shape_));
  }
  indices_ = cast(indices, DType::kI64);
  for (Index entry = 0; entry < entry_count(); ++entry) {
    const auto within = [](Index x, Index extent) { return x >= 0 && x < extent; };
    if (std::ranges::equal(coordinates(entry), dense_shape_, within)) continue;
    fail<RangeError>("{}: indices[{}] = {} is outside dense shape {}", kOp, entry,
                     coordinates_of(*this, entry), to_string(dense_shape_));
  }
}

std::span<const Index> SparseTensor::coordinates(Index entry) const {
  if (entry < 0 || entry >= entry_count()) {
    fail<RangeError>("SparseTensor: entry {} is outside [0, {})", entry, entry_count());
  }
  return indices_.values<Index>().subspan(entry * rank(), rank());
}

SparseTensor sparse_reorder(const SparseTensor& sparse) {
  std::vector<Id> order(sparse.entry_count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](Id a, Id b) { return precedes(sparse, a, b); });
  const Segments picks = Segments::unsorted(std::move(order), sparse.entry_count());
  return {gather(sparse.indices(), picks), gather(sparse.values(), picks), sparse.dense_shape()};
}

Tensor sparse_to_dense(const SparseTensor& sparse, const Tensor& default_value,
                       const SparseToDenseOptions& options) {
  constexpr std::string_view kOp = "sparse_to_dense";
  detail::check_numeric(kOp, default_value);
  detail::check_same_dtype(kOp, sparse.values(), default_value);
  detail::check_rank(kOp, "default_value", default_value, 0);
  detail::checked_count(kOp, "the number of elements",
                        detail::checked_size(kOp, sparse.dense_shape(), default_value.dtype()));
  if (options.validate_indices) detail::check_row_major(kOp, sparse);
  return tensor_scatter_nd_update(broadcast_to(default_value, sparse.dense_shape()),
                                  sparse.indices(), sparse.values());
}

Tensor sequence_length_from_sparse_tensor(const SparseTensor& sparse, Index elements_per_step) {
  constexpr std::string_view kOp = "sequence_length_from_sparse_tensor";
  if (sparse.rank() < 2)
    fail<ShapeError>("{}: dense shape {} has no columns", kOp, to_string(sparse.dense_shape()));
  if (elements_per_step < 1) {
    fail<InvalidArgument>("{}: elements_per_step is {}; it must be at least 1", kOp,
                          elements_per_step);
  }
  check_rows_sorted(kOp, sparse);
  Tensor result =
      zeros({detail::checked_size(kOp, {sparse.dense_shape()[0]}, DType::kI64)}, DType::kI64);
  const std::span<Index> lengths = result.mutable_values<Index>();
  for (Index entry = 0; entry < sparse.entry_count(); ++entry) {
    Index& length = lengths[row_of(sparse, entry)];
    length = std::max(length, sparse.coordinates(entry)[1] / elements_per_step + 1);
  }
  return result;
}

SparseTensor remap_keys(const SparseTensor& sparse) {
  constexpr std::string_view kOp = "remap_keys";
  if (sparse.rank() != 2)
    fail<ShapeError>("{}: dense shape {} is not of rank 2", kOp, to_string(sparse.dense_shape()));
  check_rows_sorted(kOp, sparse);
  std::vector<Index> indices;
  std::vector<Id> kept;
  for (Id first = 0, row = 0; first < sparse.entry_count(); ++row) {
    if (row_of(sparse, first) != row)
      fail<InvalidArgument>("{}: row {} has no entry to be its key", kOp, row);
    Id last = first;
    while (last + 1 < sparse.entry_count() && row_of(sparse, last + 1) == row) ++last;
    const Index key = sparse.coordinates(last)[1];
    if (key >= sparse.dense_shape()[0]) {
      fail<RangeError>("{}: row {} has key {}, outside [0, {})", kOp, row, key,
                       sparse.dense_shape()[0]);
    }
    for (Id entry = first; entry < last; ++entry) {
      indices.insert(indices.end(), {key, sparse.coordinates(entry)[1]});
      kept.push_back(entry);
    }
    first = last + 1;
  }
  return {tensor<Index>(indices, {std::ssize(kept), 2}),
          gather(sparse.values(), Segments::sorted(kept, sparse.entry_count())),
          sparse.dense_shape()};
}

}  // namespace molweave
