// Tensor: a cheaply copied handle to a contiguous, row-major array.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "molweave/core/index.h"

namespace molweave {

enum class DType : std::uint8_t { kF32, kF64, kI32, kI64, kBool };

/// Extents from the outermost axis to the innermost. A scalar's shape is empty.
using Shape = std::vector<Index>;

/// No tensor may be larger: an op whose result would be throws LimitError instead.
inline constexpr Index kMaxTensorBytes = Index{16} << 30;

template <class T>
concept Element = std::is_same_v<T, float> || std::is_same_v<T, double> ||
    std::is_same_v<T, std::int32_t> || std::is_same_v<T, std::int64_t> || std::is_same_v<T, bool>;

template <Element T>
inline constexpr DType kDTypeOf = std::is_same_v<T, float>          ? DType::kF32
                                  : std::is_same_v<T, double>       ? DType::kF64
                                  : std::is_same_v<T, std::int32_t> ? DType::kI32
                                  : std::is_same_v<T, std::int64_t> ? DType::kI64
                                                                    : DType::kBool;

/// "f32", "f64", "i32", "i64" or "bool".
std::string_view to_string(DType dtype);
/// Such as "[3, 4]".
std::string to_string(const Shape& shape);

namespace detail {
class PackedMatrix;
class TapeState;
struct TensorAccess;
}  // namespace detail

/// Copies share their values, and no op changes the values of a tensor that it is given, so any
/// number of threads may read one tensor.
class Tensor {
 public:
  /// An f32 tensor of shape [0].
  Tensor() = default;

  /// Values are unspecified until they are written through mutable_values().
  /// Throws ShapeError for a negative extent and LimitError past kMaxTensorBytes.
  static Tensor uninitialized(Shape shape, DType dtype = DType::kF32);

  const Shape& shape() const { return shape_; }
  DType dtype() const { return dtype_; }
  Index rank() const { return std::ssize(shape_); }
  /// The number of elements.
  Index size() const { return size_; }
  /// The extent of an axis; negative axes count from the last. Throws ShapeError if there is none.
  Index dim(Index axis) const;

  /// The elements, without a copy. Throws InvalidArgument unless T is the tensor's type.
  template <Element T>
  std::span<const T> values() const {
    require(kDTypeOf<T>);
    return {static_cast<const T*>(data_.get()), static_cast<std::size_t>(size_)};
  }

  /// The elements, for writing. Values that another tensor shares are copied first, so no other
  /// tensor changes; finish writing before this one is copied. The tensor leaves its tape.
  template <Element T>
  std::span<T> mutable_values() {
    require(kDTypeOf<T>);
    return {static_cast<T*>(own_data()), static_cast<std::size_t>(size_)};
  }

  /// The only element, whatever the tensor's type. Throws ShapeError unless there is exactly one.
  double item() const;

 private:
  friend detail::TensorAccess;

  void require(DType dtype) const;
  void* own_data();

  Shape shape_ = {0};
  Index size_ = 0;
  DType dtype_ = DType::kF32;
  bool borrowed_ = false;  // The values belong to the caller and must not be written.
  std::shared_ptr<void> data_;
  std::shared_ptr<const detail::PackedMatrix> packed_;
  std::weak_ptr<detail::TapeState> tape_;
  Index node_ = 0;
};

namespace detail {
Tensor view_of(const void* values, std::size_t count, Shape shape, DType dtype);
}

/// A tensor over the caller's memory, without a copy. The memory must stay alive and unchanged
/// while the view, or any result or tape that was made from it, is in use; it is never written.
/// Throws ShapeError if `shape` holds another number of elements.
template <Element T>
Tensor view(std::span<const T> values, const Shape& shape) {
  return detail::view_of(values.data(), values.size(), shape, kDTypeOf<T>);
}

/// Copies `values` into a tensor. Throws ShapeError if `shape` holds another number of elements.
template <Element T>
Tensor tensor(std::span<const T> values, const Shape& shape) {
  Tensor result = view(values, shape);
  result.mutable_values<T>();  // Asking to write makes the values its own.
  return result;
}

template <Element T>
Tensor tensor(std::initializer_list<T> values, const Shape& shape) {
  return tensor(std::span<const T>(values), shape);
}

/// Copies `values` into a vector.
template <Element T>
Tensor tensor(std::span<const T> values) {
  return tensor(values, {std::ssize(values)});
}

template <Element T>
Tensor tensor(std::initializer_list<T> values) {
  return tensor(std::span<const T>(values));
}

/// A tensor of rank 0.
template <Element T>
Tensor scalar(T value) {
  return tensor<T>({value}, {});
}

/// Every element is `value`, converted as by cast().
Tensor full(Shape shape, double value, DType dtype = DType::kF32);
Tensor zeros(Shape shape, DType dtype = DType::kF32);

/// Converts each element. Floats become integers by truncation, and throw RangeError if they are
/// NaN or too large. Differentiable between f32 and f64.
Tensor cast(const Tensor& x, DType dtype);

}  // namespace molweave
