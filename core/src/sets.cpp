// All the sets of an operand are one sorted list of (set number, value), so each op is one merge.
#include "molweave/core/sets.h"

#include <cmath>
#include <iterator>

#include "checks.h"
#include "indices.h"
#include "molweave/core/array_ops.h"
#include "molweave/core/shaping.h"
#include "sparse_order.h"
#include "tensor_access.h"

namespace molweave {
namespace {

using detail::fail;

template <class T>
using Members = std::vector<std::pair<Index, T>>;

// The shape of the array of sets, whose size is checked so that each set can have a number.
Shape array_shape(std::string_view op, const SparseTensor& sets) {
  detail::check_numeric(op, sets.values());
  if (sets.rank() < 2)
    fail<ShapeError>("{}: shape {} has rank below 2", op, to_string(sets.dense_shape()));
  Shape shape(sets.dense_shape().begin(), sets.dense_shape().end() - 1);
  Index count = 1;
  for (const Index extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count)) {
      fail<LimitError>("{}: shape {} has 2^63 sets or more", op, to_string(sets.dense_shape()));
    }
  }
  return shape;
}

template <class T>
Members<T> members_of(std::string_view op, const SparseTensor& sets) {
  const std::span<const T> values = sets.values().values<T>();
  Members<T> members(values.size());
  for (Index entry = 0; entry < sets.entry_count(); ++entry) {
    if (std::isnan(static_cast<double>(values[entry])))
      fail<InvalidArgument>("{}: value {} is NaN", op, entry);
    members[entry].second = values[entry];
    for (Index axis = 0; axis + 1 < sets.rank(); ++axis) {
      members[entry].first =
          members[entry].first * sets.dense_shape()[axis] + sets.coordinates(entry)[axis];
    }
  }
  std::sort(members.begin(), members.end());
  members.erase(std::unique(members.begin(), members.end()), members.end());
  return members;
}

template <class T>
SparseTensor from_members(const Members<T>& members, const Shape& array) {
  const Index count = std::ssize(members);
  const Index rank = std::ssize(array) + 1;
  std::vector<Index> indices(count * rank);
  Tensor values = Tensor::uninitialized({count}, kDTypeOf<T>);
  std::ranges::transform(members, values.mutable_values<T>().begin(), &std::pair<Index, T>::second);
  Index column = 0;
  Index columns = 0;
  for (Index entry = 0; entry < count; ++entry) {
    Index number = members[entry].first;
    column = entry > 0 && members[entry - 1].first == number ? column + 1 : 0;
    columns = std::max(columns, column + 1);
    indices[entry * rank + rank - 1] = column;
    for (Index axis = rank - 2; axis >= 0; --axis) {
      indices[entry * rank + axis] = number % array[axis];
      number /= array[axis];
    }
  }
  return {tensor<Index>(indices, {count, rank}), values, detail::joined(array, {columns})};
}

template <class Merge>
SparseTensor merged(std::string_view op, const SparseTensor& a, const SparseTensor& b,
                    const Merge& merge) {
  detail::check_same_dtype(op, a.values(), b.values());
  const Shape array = array_shape(op, a);
  if (array_shape(op, b) != array) {
    fail<ShapeError>("{}: shapes {} and {} differ before the last axis", op,
                     to_string(a.dense_shape()), to_string(b.dense_shape()));
  }
  return detail::visit_dtype(a.values().dtype(), [&]<class T>(T) {
    Members<T> result;
    merge(members_of<T>(op, a), members_of<T>(op, b), std::back_inserter(result));
    return from_members(result, array);
  });
}

}  // namespace

Sets::Sets(const Tensor& dense)
    : entries_(where(full(dense.shape(), 1, DType::kBool)), reshape(dense, {dense.size()}),
               dense.shape()) {}

Sets::Sets(SparseTensor sparse) : entries_(std::move(sparse)) {
  detail::check_row_major("Sets", entries_);
}

SparseTensor set_intersection(const Sets& a, const Sets& b) {
  return merged("set_intersection", a.entries(), b.entries(), std::ranges::set_intersection);
}

SparseTensor set_union(const Sets& a, const Sets& b) {
  return merged("set_union", a.entries(), b.entries(), std::ranges::set_union);
}

SparseTensor set_difference(const Sets& a, const Sets& b) {
  return merged("set_difference", a.entries(), b.entries(), std::ranges::set_difference);
}

Tensor set_size(const Sets& sets) {
  const Shape array = array_shape("set_size", sets.entries());
  detail::checked_size("set_size", array, DType::kI32);
  Tensor result = zeros(array, DType::kI32);
  const std::span<Id> sizes = result.mutable_values<Id>();
  detail::visit_dtype(sets.entries().values().dtype(), [&]<class T>(T) {
    for (const auto& [set, value] : members_of<T>("set_size", sets.entries())) ++sizes[set];
  });
  return result;
}

}  // namespace molweave
