#include "checks.h"

#include <limits>

#include "tensor_access.h"

namespace molweave::detail {

void check_float(std::string_view op, const Tensor& x) {
  if (!is_float(x.dtype())) {
    fail<InvalidArgument>("{}: takes f32 or f64, not {} (use cast)", op, to_string(x.dtype()));
  }
}

void check_numeric(std::string_view op, const Tensor& x) {
  if (x.dtype() == DType::kBool)
    fail<InvalidArgument>("{}: takes numbers, not bool (use cast)", op);
}

void check_same_dtype(std::string_view op, const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype()) {
    fail<InvalidArgument>("{}: operands are {} and {}; they must have one type (use cast)", op,
                          to_string(a.dtype()), to_string(b.dtype()));
  }
}

void check_rank(std::string_view op, std::string_view name, const Tensor& x, Index rank) {
  if (x.rank() != rank) {
    fail<ShapeError>("{}: {} has shape {}; expected rank {}", op, name, to_string(x.shape()), rank);
  }
}

void check_shape(std::string_view op, std::string_view name, const Tensor& x, const Shape& shape) {
  if (x.shape() != shape) {
    fail<ShapeError>("{}: {} has shape {}; expected {}", op, name, to_string(x.shape()),
                     to_string(shape));
  }
}

void check_rows(std::string_view op, std::string_view name, const Tensor& x, Index rows) {
  if (x.rank() == 0 || x.dim(0) != rows) {
    fail<ShapeError>("{}: {} has shape {}; expected {} rows", op, name, to_string(x.shape()), rows);
  }
}

Index checked_axis(std::string_view op, const Tensor& x, Index axis) {
  if (axis < -x.rank() || axis >= x.rank()) {
    fail<ShapeError>("{}: shape {} has no axis {}", op, to_string(x.shape()), axis);
  }
  return axis < 0 ? axis + x.rank() : axis;
}

Id checked_count(std::string_view op, std::string_view name, Index count) {
  constexpr Index kLimit = std::numeric_limits<Id>::max() - 1;
  if (count < 0) fail<InvalidArgument>("{}: {} is {}; it must not be negative", op, name, count);
  if (count > kLimit) fail<LimitError>("{}: {} is {}; the limit is {}", op, name, count, kLimit);
  return static_cast<Id>(count);
}

}  // namespace molweave::detail
