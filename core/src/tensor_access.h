// What ops need of a tensor beyond its public interface: raw bytes, and dispatch on its type.
#pragma once

#include <cstddef>
#include <utility>

#include "molweave/core/detail/parallel.h"
#include "molweave/core/tensor.h"

namespace molweave::detail {

/// Calls `body` with a value of the C++ type that `dtype` stands for.
template <class Body>
decltype(auto) visit_dtype(DType dtype, const Body& body) {
  switch (dtype) {
    case DType::kF32: return body(float{});
    case DType::kF64: return body(double{});
    case DType::kI32: return body(std::int32_t{});
    case DType::kI64: return body(std::int64_t{});
    case DType::kBool: break;
  }
  return body(bool{});
}

inline bool is_float(DType dtype) { return dtype == DType::kF32 || dtype == DType::kF64; }

inline Index element_bytes(DType dtype) {
  return visit_dtype(dtype, [](auto zero) { return static_cast<Index>(sizeof zero); });
}

/// The product of the extents of axes `begin` up to `end`.
inline Index extent_of(const Shape& shape, Index begin, Index end) {
  Index product = 1;
  for (Index axis = begin; axis < end; ++axis) product *= shape[axis];
  return product;
}

/// The number of elements in one entry of the first axis.
inline Index row_size(const Tensor& x) { return extent_of(x.shape(), 1, x.rank()); }

/// `x`'s shape with another first extent.
inline Shape with_rows(const Tensor& x, Index rows) {
  Shape shape = x.shape();
  shape[0] = rows;
  return shape;
}

/// The number of elements in `shape`. Throws as Tensor::uninitialized() does, naming `op`.
Index checked_size(std::string_view op, const Shape& shape, DType dtype);

struct TensorAccess {
  static const void* data(const Tensor& x) { return x.data_.get(); }
  static void* mutable_data(Tensor& x) { return x.own_data(); }

  /// A constant that shares `x`'s values.
  static Tensor reshaped(const Tensor& x, Shape shape);
  /// A tensor over memory that the caller keeps alive.
  static Tensor borrow(const void* data, Shape shape, DType dtype);

  static const PackedMatrix* packed(const Tensor& x) { return x.packed_.get(); }
  static void set_packed(Tensor& x, std::shared_ptr<const PackedMatrix> packed) {
    x.packed_ = std::move(packed);
  }

  static std::shared_ptr<TapeState> tape(const Tensor& x) { return x.tape_.lock(); }
  static Index node(const Tensor& x) { return x.node_; }
  static void set_node(Tensor& x, std::weak_ptr<TapeState> tape, Index node) {
    x.tape_ = std::move(tape);
    x.node_ = node;
  }
};

inline const std::byte* bytes_of(const Tensor& x) {
  return static_cast<const std::byte*>(TensorAccess::data(x));
}

inline std::byte* mutable_bytes_of(Tensor& x) {
  return static_cast<std::byte*>(TensorAccess::mutable_data(x));
}

template <class T>
void fill(Tensor& x, T value) {
  T* out = x.mutable_values<T>().data();
  parallel_for(x.size(), 4 * grain_for(0),
               [=](Index begin, Index end) { std::fill(out + begin, out + end, value); });
}

/// An op's uninitialized result. A shape past the limits is refused in the op's name.
inline Tensor allocate_result(std::string_view op, Shape shape, DType dtype) {
  checked_size(op, shape, dtype);
  return Tensor::uninitialized(std::move(shape), dtype);
}

}  // namespace molweave::detail
