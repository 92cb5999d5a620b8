#include "molweave/core/tensor.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "checks.h"
#include "molweave/core/detail/memory.h"
#include "molweave/core/tape.h"
#include "tensor_access.h"

namespace molweave {

using detail::fail;

namespace {

template <class To, class From>
To converted(From value, Index position) {
  if constexpr (std::is_integral_v<To> && !std::is_same_v<To, bool>) {
    // Rounding to double matters only from i64 to i64, which is no conversion.
    constexpr auto kLowest = static_cast<double>(std::numeric_limits<To>::lowest());
    const double whole = std::trunc(static_cast<double>(value));
    if (!(whole >= kLowest && whole < -kLowest)) {
      fail<RangeError>("cast: element {} is {}, which {} cannot hold", position, value,
                       to_string(kDTypeOf<To>));
    }
  }
  return static_cast<To>(value);
}

}  // namespace

std::string_view to_string(DType dtype) {
  switch (dtype) {
    case DType::kF32: return "f32";
    case DType::kF64: return "f64";
    case DType::kI32: return "i32";
    case DType::kI64: return "i64";
    case DType::kBool: break;
  }
  return "bool";
}

std::string to_string(const Shape& shape) {
  std::string text = "[";
  for (const Index extent : shape) text += (text.size() > 1 ? ", " : "") + std::to_string(extent);
  return text + "]";
}

namespace detail {

// Extents of 0 are left out of the limit, so that no product of some of the extents overflows.
Index checked_size(std::string_view op, const Shape& shape, DType dtype) {
  Index bytes = element_bytes(dtype);
  for (const Index extent : shape) {
    if (extent < 0) fail<ShapeError>("{}: shape {} has a negative extent", op, to_string(shape));
    if (__builtin_mul_overflow(bytes, std::max<Index>(extent, 1), &bytes) ||
        bytes > kMaxTensorBytes) {
      fail<LimitError>("{}: an {} tensor of shape {} would pass the limit of {} GiB", op,
                       to_string(dtype), to_string(shape), kMaxTensorBytes >> 30);
    }
  }
  return extent_of(shape, 0, std::ssize(shape));
}

Tensor view_of(const void* values, std::size_t count, Shape shape, DType dtype) {
  if (checked_size("tensor", shape, dtype) != static_cast<Index>(count)) {
    fail<ShapeError>("tensor: {} values do not fill shape {}", count, to_string(shape));
  }
  return TensorAccess::borrow(values, std::move(shape), dtype);
}

Tensor TensorAccess::reshaped(const Tensor& x, Shape shape) {
  Tensor result = borrow(x.data_.get(), std::move(shape), x.dtype_);
  result.borrowed_ = x.borrowed_;
  result.data_ = x.data_;
  return result;
}

Tensor TensorAccess::borrow(const void* data, Shape shape, DType dtype) {
  Tensor result;
  result.size_ = extent_of(shape, 0, std::ssize(shape));
  result.shape_ = std::move(shape);
  result.dtype_ = dtype;
  result.borrowed_ = true;
  result.data_ = std::shared_ptr<void>(std::shared_ptr<void>(), const_cast<void*>(data));
  return result;
}

}  // namespace detail

Tensor Tensor::uninitialized(Shape shape, DType dtype) {
  Tensor result;
  result.size_ = detail::checked_size("Tensor", shape, dtype);
  result.shape_ = std::move(shape);
  result.dtype_ = dtype;
  if (result.size_ > 0)
    result.data_ = detail::allocate(result.size_ * detail::element_bytes(dtype));
  return result;
}

Index Tensor::dim(Index axis) const { return shape_[detail::checked_axis("dim", *this, axis)]; }

double Tensor::item() const {
  if (size_ != 1) fail<ShapeError>("item: shape {} is not one element", to_string(shape_));
  return detail::visit_dtype(dtype_,
                             [&]<class T>(T) { return static_cast<double>(values<T>().front()); });
}

void Tensor::require(DType dtype) const {
  if (dtype != dtype_) {
    fail<InvalidArgument>("values: the tensor holds {}, not {}", to_string(dtype_),
                          to_string(dtype));
  }
}

void* Tensor::own_data() {
  if (size_ > 0 && (borrowed_ || data_.use_count() > 1)) {
    const std::size_t bytes = size_ * detail::element_bytes(dtype_);
    std::shared_ptr<void> copy = detail::allocate(bytes);
    std::memcpy(copy.get(), data_.get(), bytes);
    data_ = std::move(copy);
    borrowed_ = false;
  }
  packed_.reset();
  tape_.reset();
  return data_.get();
}

Tensor full(Shape shape, double value, DType dtype) {
  Tensor result = Tensor::uninitialized(std::move(shape), dtype);
  detail::visit_dtype(dtype, [&]<class T>(T) { detail::fill(result, converted<T>(value, 0)); });
  return result;
}

Tensor zeros(Shape shape, DType dtype) { return full(std::move(shape), 0, dtype); }

Tensor cast(const Tensor& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  Tensor result = detail::allocate_result("cast", x.shape(), dtype);
  detail::visit_dtype(x.dtype(), [&]<class From>(From) {
    detail::visit_dtype(dtype, [&]<class To>(To) {
      const std::span<const From> in = x.values<From>();
      const std::span<To> out = result.mutable_values<To>();
      for (Index i = 0; i < x.size(); ++i) out[i] = converted<To>(in[i], i);
    });
  });
  if (!detail::is_float(dtype)) return result;
  return record(std::move(result), {x}, [from = x.dtype()](const Tensor& grad, InputGrads& inputs) {
    inputs.add(0, cast(grad, from));
  });
}

}  // namespace molweave
