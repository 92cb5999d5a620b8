#include "molweave/core/elementwise.h"

#include "checks.h"
#include "kernels/kernels.h"
#include "masks.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/core/reduce.h"
#include "molweave/core/shaping.h"
#include "molweave/core/tape.h"
#include "tensor_access.h"

namespace molweave {
namespace {

using detail::BinaryOp;
using detail::UnaryOp;

Tensor compute(std::string_view name, UnaryOp op, const Tensor& x) {
  detail::check_float(name, x);
  Tensor result = Tensor::uninitialized(x.shape(), x.dtype());
  void* out = detail::mutable_bytes_of(result);
  const auto kernel = detail::kernels_for(x.dtype()).unary;
  detail::parallel_for(x.size(), detail::grain_for(1), [&](Index begin, Index end) {
    kernel(op, detail::bytes_of(x), out, begin, end);
  });
  return result;
}

Shape common_shape(std::string_view name, const Tensor& a, const Tensor& b) {
  Shape shape = a.rank() >= b.rank() ? a.shape() : b.shape();
  const Shape& other = a.rank() >= b.rank() ? b.shape() : a.shape();
  auto extent = shape.end() - std::ssize(other);
  for (const Index other_extent : other) {
    if (*extent == 1) *extent = other_extent;
    if (other_extent != 1 && other_extent != *extent) {
      detail::fail<ShapeError>("{}: shapes {} and {} do not broadcast", name, to_string(a.shape()),
                               to_string(b.shape()));
    }
    ++extent;
  }
  return shape;
}

// Two operands as the kernel takes them: each has the result's shape, or is one element.
class Operands {
 public:
  Operands(std::string_view name, const Tensor& left, const Tensor& right)
      : shape_(common_shape(name, left, right)) {
    detail::check_float(name, left);
    detail::check_same_dtype(name, left, right);
    a = left.size() == 1 ? left : broadcast_to(left, shape_);
    b = right.size() == 1 ? right : broadcast_to(right, shape_);
  }

  Tensor compute(BinaryOp op) const {
    Tensor result = Tensor::uninitialized(shape_, a.dtype());
    void* out = detail::mutable_bytes_of(result);
    const auto kernel = detail::kernels_for(a.dtype()).binary;
    detail::parallel_for(result.size(), detail::grain_for(0), [&](Index begin, Index end) {
      kernel(op, {detail::bytes_of(a), a.size() == 1}, {detail::bytes_of(b), b.size() == 1}, out,
             begin, end);
    });
    return result;
  }

  Tensor a;
  Tensor b;

 private:
  Shape shape_;
};

// An operand of one element served every element of the result, and collects all their gradients.
Tensor collected(const Tensor& grad, const Shape& shape) {
  return grad.shape() == shape ? grad : reshape(sum(grad), shape);
}

Tensor like(const Tensor& x, double value) {
  return full({}, value, detail::is_float(x.dtype()) ? x.dtype() : DType::kF64);
}

Tensor where_positive(const Tensor& x, const Tensor& test) {
  return record(Operands("relu", x, test).compute(BinaryOp::kWherePositive), {x},
                [test](const Tensor& grad, InputGrads& inputs) {
                  inputs.add(0, where_positive(grad, test));
                });
}

}  // namespace

Tensor operator+(const Tensor& a, const Tensor& b) {
  const Operands in("operator+", a, b);
  return record(
      in.compute(BinaryOp::kAdd), {in.a, in.b},
      [left = in.a.shape(), right = in.b.shape()](const Tensor& grad, InputGrads& inputs) {
        if (inputs.wants(0)) inputs.add(0, collected(grad, left));
        if (inputs.wants(1)) inputs.add(1, collected(grad, right));
      });
}

Tensor operator-(const Tensor& a, const Tensor& b) {
  const Operands in("operator-", a, b);
  return record(
      in.compute(BinaryOp::kSubtract), {in.a, in.b},
      [left = in.a.shape(), right = in.b.shape()](const Tensor& grad, InputGrads& inputs) {
        if (inputs.wants(0)) inputs.add(0, collected(grad, left));
        if (inputs.wants(1)) inputs.add(1, -collected(grad, right));
      });
}

Tensor operator*(const Tensor& a, const Tensor& b) {
  const Operands in("operator*", a, b);
  return record(in.compute(BinaryOp::kMultiply), {in.a, in.b},
                [in](const Tensor& grad, InputGrads& inputs) {
                  if (inputs.wants(0)) inputs.add(0, collected(grad * in.b, in.a.shape()));
                  if (inputs.wants(1)) inputs.add(1, collected(grad * in.a, in.b.shape()));
                });
}

Tensor operator/(const Tensor& a, const Tensor& b) {
  const Operands in("operator/", a, b);
  return record(in.compute(BinaryOp::kDivide), {in.a, in.b},
                [in](const Tensor& grad, const Tensor& quotient, InputGrads& inputs) {
                  const Tensor scaled = grad / in.b;
                  if (inputs.wants(0)) inputs.add(0, collected(scaled, in.a.shape()));
                  if (inputs.wants(1)) inputs.add(1, -collected(scaled * quotient, in.b.shape()));
                });
}

Tensor operator+(const Tensor& a, double b) { return a + like(a, b); }
Tensor operator-(const Tensor& a, double b) { return a - like(a, b); }
Tensor operator*(const Tensor& a, double b) { return a * like(a, b); }
Tensor operator/(const Tensor& a, double b) { return a / like(a, b); }

Tensor operator+(double a, const Tensor& b) { return like(b, a) + b; }
Tensor operator-(double a, const Tensor& b) { return like(b, a) - b; }
Tensor operator*(double a, const Tensor& b) { return like(b, a) * b; }
Tensor operator/(double a, const Tensor& b) { return like(b, a) / b; }

Tensor operator-(const Tensor& x) { return x * -1.0; }

Tensor exp(const Tensor& x) {
  return record(compute("exp", UnaryOp::kExp, x), {x},
                [](const Tensor& grad, const Tensor& y, InputGrads& in) { in.add(0, grad * y); });
}

Tensor log(const Tensor& x) {
  return record(compute("log", UnaryOp::kLog, x), {x},
                [x](const Tensor& grad, InputGrads& in) { in.add(0, grad / x); });
}

Tensor sqrt(const Tensor& x) {
  return record(
      compute("sqrt", UnaryOp::kSqrt, x), {x},
      [](const Tensor& grad, const Tensor& y, InputGrads& in) { in.add(0, grad / (2.0 * y)); });
}

Tensor tanh(const Tensor& x) {
  return record(
      compute("tanh", UnaryOp::kTanh, x), {x},
      [](const Tensor& grad, const Tensor& y, InputGrads& in) { in.add(0, grad * (1.0 - y * y)); });
}

Tensor sigmoid(const Tensor& x) {
  return record(
      compute("sigmoid", UnaryOp::kSigmoid, x), {x},
      [](const Tensor& grad, const Tensor& y, InputGrads& in) { in.add(0, grad * y * (1.0 - y)); });
}

Tensor softplus(const Tensor& x) {
  return record(compute("softplus", UnaryOp::kSoftplus, x), {x},
                [x](const Tensor& grad, InputGrads& in) { in.add(0, grad * sigmoid(x)); });
}

Tensor relu(const Tensor& x) {
  return record(compute("relu", UnaryOp::kRelu, x), {x},
                [](const Tensor& grad, const Tensor& y, InputGrads& in) {
                  in.add(0, where_positive(grad, y));
                });
}

namespace detail {

Tensor undo_activation(Activation activation, const Tensor& grad, const Tensor& result) {
  return activation == Activation::kRelu ? where_positive(grad, result) : grad;
}

Tensor same(const Tensor& a, const Tensor& b) {
  return Operands("same", a, b).compute(BinaryOp::kSame);
}

}  // namespace detail
}  // namespace molweave
