#include "molweave/core/elementwise.h"

#include <numbers>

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

// Whether broadcasting `x` to `shape` only repeats the whole of it.
bool repeats_whole(const Tensor& x, const Shape& shape) {
  const auto first = std::ranges::find_if(x.shape(), [](Index extent) { return extent != 1; });
  return std::equal(first, x.shape().end(), shape.end() - (x.shape().end() - first));
}

// Two operands as the kernel takes them: each fills the result's shape by being repeated whole.
class Operands {
 public:
  Operands(std::string_view name, const Tensor& left, const Tensor& right)
      : shape_(common_shape(name, left, right)) {
    detail::check_float(name, left);
    detail::check_same_dtype(name, left, right);
    a = repeats_whole(left, shape_) ? left : broadcast_to(left, shape_);
    b = repeats_whole(right, shape_) ? right : broadcast_to(right, shape_);
  }

  Tensor compute(BinaryOp op) const {
    Tensor result = detail::allocate_result("arithmetic", shape_, a.dtype());
    if (result.size() == 0) return result;
    const Tensor left = lengthened(a, result.size());
    const Tensor right = lengthened(b, result.size());
    std::byte* out = detail::mutable_bytes_of(result);
    const Index bytes = detail::element_bytes(a.dtype());
    const auto kernel = detail::kernels_for(a.dtype()).binary;
    detail::parallel_for(result.size(), detail::grain_for(0), [&](Index begin, Index end) {
      for (Index count = 0; begin < end; begin += count) {
        count = end - begin;
        const auto run_of = [&](const Tensor& x) {
          if (x.size() > 1) count = std::min(count, x.size() - begin % x.size());
          return detail::Operand{detail::bytes_of(x) + begin % x.size() * bytes, x.size() == 1};
        };
        const detail::Operand first = run_of(left);
        const detail::Operand second = run_of(right);
        kernel(op, first, second, out + begin * bytes, 0, count);
      }
    });
    return result;
  }

  Tensor a;
  Tensor b;

 private:
  // A short row is repeated in advance, so that the kernel gets long runs of whole vectors.
  static Tensor lengthened(const Tensor& x, Index total) {
    constexpr Index kLongRun = 1024;
    constexpr Index kRepeats = 32;
    if (x.size() == 1 || x.size() >= kLongRun || total <= kRepeats * x.size()) return x;
    return broadcast_to(reshape(stop_gradient(x), {x.size()}), {kRepeats, x.size()});
  }

  Shape shape_;
};

// An operand that was repeated collects the gradients of all its repeats.
Tensor collected(const Tensor& grad, const Shape& shape) {
  const Index size = detail::extent_of(shape, 0, std::ssize(shape));
  if (size == grad.size()) return reshape(grad, shape);
  return reshape(sum(reshape(grad, {grad.size() / size, size}), 0), shape);
}

Tensor like(const Tensor& x, double value) {
  return full({}, value, detail::is_float(x.dtype()) ? x.dtype() : DType::kF64);
}

UnaryOp op_of(Activation activation) {
  return activation == Activation::kRelu   ? UnaryOp::kRelu
         : activation == Activation::kTanh ? UnaryOp::kTanh
                                           : UnaryOp::kShiftedSoftplus;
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

Tensor tanh(const Tensor& x) { return activate(x, Activation::kTanh); }

Tensor erf(const Tensor& x) {
  return record(compute("erf", UnaryOp::kErf, x), {x}, [x](const Tensor& grad, InputGrads& in) {
    in.add(0, grad * (2 * std::numbers::inv_sqrtpi) * exp(-(x * x)));
  });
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

Tensor relu(const Tensor& x) { return activate(x, Activation::kRelu); }

Tensor clamp(const Tensor& x, double low, double high) {
  detail::check_float("clamp", x);
  if (!(low <= high)) detail::fail<InvalidArgument>("clamp: {} is not at most {}", low, high);
  Tensor result = x;
  detail::visit_dtype(x.dtype(), [&]<class T>(T) {
    for (T& value : result.mutable_values<T>()) {
      value = std::clamp(value, static_cast<T>(low), static_cast<T>(high));
    }
  });
  return record(std::move(result), {x}, [x](const Tensor& grad, const Tensor& y, InputGrads& in) {
    in.add(0, grad * detail::same(x, y));
  });
}

Tensor activate(const Tensor& x, Activation activation) {
  if (activation == Activation::kNone) return x;
  const std::string_view name = activation == Activation::kRelu   ? "relu"
                                : activation == Activation::kTanh ? "tanh"
                                                                  : "shifted softplus";
  return record(compute(name, op_of(activation), x), {x},
                [activation](const Tensor& grad, const Tensor& y, InputGrads& in) {
                  in.add(0, detail::undo_activation(activation, grad, y));
                });
}

namespace detail {

void finish_activation(Activation activation, Tensor& result) {
  if (activation == Activation::kNone || activation == Activation::kRelu) return;
  check_float("activation", result);
  void* values = mutable_bytes_of(result);
  const auto kernel = kernels_for(result.dtype()).unary;
  parallel_for(result.size(), grain_for(1), [&](Index begin, Index end) {
    kernel(op_of(activation), values, values, begin, end);
  });
}

Tensor undo_activation(Activation activation, const Tensor& grad, const Tensor& result) {
  if (activation == Activation::kNone) return grad;
  const BinaryOp slope = activation == Activation::kRelu   ? BinaryOp::kWherePositive
                         : activation == Activation::kTanh ? BinaryOp::kTanhSlope
                                                           : BinaryOp::kShiftedSoftplusSlope;
  return record(
      Operands("activation", grad, result).compute(slope), {grad, result},
      [=](const Tensor& outer, InputGrads& inputs) {
        inputs.add(0, undo_activation(activation, outer, result));
        if (activation == Activation::kRelu) return;
        inputs.add(1, outer * grad *
                          (activation == Activation::kTanh ? -2.0 * result : 0.5 * exp(-result)));
      });
}

Tensor same(const Tensor& a, const Tensor& b) {
  return Operands("same", a, b).compute(BinaryOp::kSame);
}

}  // namespace detail
}  // namespace molweave
