// Kernels that map element to element. Highway compiles this file once per instruction set.
#if defined(MOLWEAVE_ELEMENTWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef MOLWEAVE_ELEMENTWISE_INL_H
#undef MOLWEAVE_ELEMENTWISE_INL_H
#else
#define MOLWEAVE_ELEMENTWISE_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace molweave::detail::HWY_NAMESPACE {

// Highway's functions hold on a stated range only, and drop NaN; these hold everywhere.
template <class T>
struct Math {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Limits = std::numeric_limits<T>;

  static HWY_INLINE V constant(double value) { return hn::Set(D(), static_cast<T>(value)); }
  static HWY_INLINE V keep_nan(V x, V y) { return hn::IfThenElse(hn::IsNaN(x), x, y); }

  static HWY_INLINE V exp(V x) {
    const V overflow = constant(sizeof(T) == 4 ? 88.72283 : 709.78271289338);
    const V underflow = constant(sizeof(T) == 4 ? -105 : -1001);
    const V y = hn::Exp(D(), hn::Min(hn::Max(x, underflow), overflow));
    return keep_nan(x, hn::IfThenElse(hn::Gt(x, overflow), constant(Limits::infinity()), y));
  }

  static HWY_INLINE V log(V x) {
    const V infinity = constant(Limits::infinity());
    V y = hn::IfThenElse(hn::Eq(x, infinity), x, hn::Log(D(), x));
    y = hn::IfThenElse(hn::Eq(x, constant(0)), hn::Neg(infinity), y);
    return hn::IfThenElse(hn::Ge(x, constant(0)), y, constant(Limits::quiet_NaN()));
  }

  static HWY_INLINE V tanh(V x) {
    return keep_nan(x, hn::Tanh(D(), hn::Min(hn::Max(x, constant(-20)), constant(20))));
  }

  static HWY_INLINE V sigmoid(V x) {
    const V small = exp(hn::Neg(hn::Abs(x)));
    const V one = constant(1);
    return hn::Div(hn::IfThenElse(hn::Ge(x, constant(0)), one, small), hn::Add(one, small));
  }

  static HWY_INLINE V softplus(V x) {
    return hn::Add(rectified(D(), x), hn::Log1p(D(), exp(hn::Neg(hn::Abs(x)))));
  }

  // For f32, formula 7.1.26 of Abramowitz and Stegun, whose error of 1.5e-7 is about that of
  // rounding.
  static HWY_INLINE V erf(V x) {
    if constexpr (sizeof(T) == 8) {
      T lanes[kLanes<D>];
      hn::StoreU(x, D(), lanes);
      for (T& lane : lanes) lane = std::erf(lane);
      return hn::LoadU(D(), lanes);
    }
    const V t = hn::Div(constant(1), hn::MulAdd(constant(0.3275911), hn::Abs(x), constant(1)));
    V series = constant(1.061405429);
    for (const double term : {-1.453152027, 1.421413741, -0.284496736, 0.254829592, 0.0})
      series = hn::MulAdd(series, t, constant(term));
    return hn::CopySign(hn::NegMulAdd(series, exp(hn::Neg(hn::Mul(x, x))), constant(1)), x);
  }

  template <UnaryOp kOp>
  static HWY_INLINE V apply(V x) {
    if constexpr (kOp == UnaryOp::kExp) return exp(x);
    if constexpr (kOp == UnaryOp::kLog) return log(x);
    if constexpr (kOp == UnaryOp::kSqrt) return hn::Sqrt(x);
    if constexpr (kOp == UnaryOp::kTanh) return tanh(x);
    if constexpr (kOp == UnaryOp::kSigmoid) return sigmoid(x);
    if constexpr (kOp == UnaryOp::kSoftplus) return softplus(x);
    if constexpr (kOp == UnaryOp::kShiftedSoftplus)
      return hn::Sub(softplus(x), constant(std::numbers::ln2));
    if constexpr (kOp == UnaryOp::kErf) return erf(x);
    if constexpr (kOp == UnaryOp::kRelu) return rectified(D(), x);
  }

  template <BinaryOp kOp>
  static HWY_INLINE V apply(V a, V b) {
    if constexpr (kOp == BinaryOp::kAdd) return hn::Add(a, b);
    if constexpr (kOp == BinaryOp::kSubtract) return hn::Sub(a, b);
    if constexpr (kOp == BinaryOp::kMultiply) return hn::Mul(a, b);
    if constexpr (kOp == BinaryOp::kDivide) return hn::Div(a, b);
    if constexpr (kOp == BinaryOp::kWherePositive) {
      return hn::IfThenElseZero(hn::Gt(b, constant(0)), a);
    }
    if constexpr (kOp == BinaryOp::kTanhSlope) return hn::Mul(a, hn::NegMulAdd(b, b, constant(1)));
    if constexpr (kOp == BinaryOp::kShiftedSoftplusSlope) {
      return hn::Mul(a, hn::NegMulAdd(constant(0.5), exp(hn::Neg(b)), constant(1)));
    }
    if constexpr (kOp == BinaryOp::kSame) {
      const auto both_nan = hn::And(hn::IsNaN(a), hn::IsNaN(b));
      return hn::IfThenElseZero(hn::Or(hn::Eq(a, b), both_nan), constant(1));
    }
  }
};

template <class T, UnaryOp kOp>
void map_unary(const void* x, void* out, Index begin, Index end) {
  const hn::ScalableTag<T> d;
  for (Index i = begin; i < end; i += kLanes<decltype(d)>) {
    const auto v = load_up_to(d, static_cast<const T*>(x) + i, end - i);
    store_up_to(Math<T>::template apply<kOp>(v), d, static_cast<T*>(out) + i, end - i);
  }
}

template <class T>
void unary(UnaryOp op, const void* x, void* out, Index begin, Index end) {
  switch (op) {
    case UnaryOp::kExp: return map_unary<T, UnaryOp::kExp>(x, out, begin, end);
    case UnaryOp::kLog: return map_unary<T, UnaryOp::kLog>(x, out, begin, end);
    case UnaryOp::kSqrt: return map_unary<T, UnaryOp::kSqrt>(x, out, begin, end);
    case UnaryOp::kTanh: return map_unary<T, UnaryOp::kTanh>(x, out, begin, end);
    case UnaryOp::kSigmoid: return map_unary<T, UnaryOp::kSigmoid>(x, out, begin, end);
    case UnaryOp::kSoftplus: return map_unary<T, UnaryOp::kSoftplus>(x, out, begin, end);
    case UnaryOp::kShiftedSoftplus:
      return map_unary<T, UnaryOp::kShiftedSoftplus>(x, out, begin, end);
    case UnaryOp::kErf: return map_unary<T, UnaryOp::kErf>(x, out, begin, end);
    case UnaryOp::kRelu: return map_unary<T, UnaryOp::kRelu>(x, out, begin, end);
  }
}

template <class D>
HWY_INLINE hn::Vec<D> load_operand(D d, Operand operand, Index i, Index end) {
  const auto* data = static_cast<const hn::TFromD<D>*>(operand.data);
  return operand.repeated ? hn::Set(d, *data) : load_up_to(d, data + i, end - i);
}

template <class T, BinaryOp kOp>
void map_binary(Operand a, Operand b, void* out, Index begin, Index end) {
  const hn::ScalableTag<T> d;
  for (Index i = begin; i < end; i += kLanes<decltype(d)>) {
    const auto v =
        Math<T>::template apply<kOp>(load_operand(d, a, i, end), load_operand(d, b, i, end));
    store_up_to(v, d, static_cast<T*>(out) + i, end - i);
  }
}

template <class T>
void binary(BinaryOp op, Operand a, Operand b, void* out, Index begin, Index end) {
  switch (op) {
    case BinaryOp::kAdd: return map_binary<T, BinaryOp::kAdd>(a, b, out, begin, end);
    case BinaryOp::kSubtract: return map_binary<T, BinaryOp::kSubtract>(a, b, out, begin, end);
    case BinaryOp::kMultiply: return map_binary<T, BinaryOp::kMultiply>(a, b, out, begin, end);
    case BinaryOp::kDivide: return map_binary<T, BinaryOp::kDivide>(a, b, out, begin, end);
    case BinaryOp::kWherePositive:
      return map_binary<T, BinaryOp::kWherePositive>(a, b, out, begin, end);
    case BinaryOp::kTanhSlope: return map_binary<T, BinaryOp::kTanhSlope>(a, b, out, begin, end);
    case BinaryOp::kShiftedSoftplusSlope:
      return map_binary<T, BinaryOp::kShiftedSoftplusSlope>(a, b, out, begin, end);
    case BinaryOp::kSame: return map_binary<T, BinaryOp::kSame>(a, b, out, begin, end);
  }
}

// One step of a running average. A moment that decays for ever, as a dead unit's does, is cut to
// zero before it becomes subnormal, which would slow some processors a hundredfold.
template <class D>
HWY_INLINE hn::Vec<D> averaged(D d, hn::Vec<D> moment, hn::Vec<D> sample, hn::Vec<D> rate) {
  const auto next = hn::MulAdd(hn::Sub(sample, moment), rate, moment);
  const auto tiny = hn::Set(d, static_cast<hn::TFromD<D>>(1e-30));
  return hn::IfThenZeroElse(hn::Lt(hn::Abs(next), tiny), next);
}

template <class T>
void adam(const AdamArrays& arrays, const AdamCoefficients& coefficients, Index begin, Index end) {
  const hn::ScalableTag<T> d;
  const auto mean_rate = Math<T>::constant(1 - coefficients.beta1);
  const auto square_rate = Math<T>::constant(1 - coefficients.beta2);
  const auto step_size = Math<T>::constant(coefficients.step_size);
  const auto epsilon = Math<T>::constant(coefficients.epsilon);
  T* values = static_cast<T*>(arrays.value);
  T* means = static_cast<T*>(arrays.mean);
  T* squares = static_cast<T*>(arrays.square);
  const T* grads = static_cast<const T*>(arrays.grad);
  for (Index i = begin; i < end; i += kLanes<decltype(d)>) {
    const Index left = end - i;
    const auto grad = load_up_to(d, grads + i, left);
    const auto mean = averaged(d, load_up_to(d, means + i, left), grad, mean_rate);
    const auto square =
        averaged(d, load_up_to(d, squares + i, left), hn::Mul(grad, grad), square_rate);
    const auto direction = hn::Div(mean, hn::Add(hn::Sqrt(square), epsilon));
    const auto value = hn::NegMulAdd(step_size, direction, load_up_to(d, values + i, left));
    store_up_to(mean, d, means + i, left);
    store_up_to(square, d, squares + i, left);
    store_up_to(value, d, values + i, left);
  }
}

}  // namespace molweave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
