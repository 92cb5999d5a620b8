#include "support/tensors.h"

#include <cmath>

namespace molweave {
namespace {

bool near(const Tensor& actual, const Tensor& expected, double tolerance) {
  if (actual.dtype() != expected.dtype() || actual.shape() != expected.shape()) return false;
  if (actual.dtype() == DType::kI64) {  // Doubles would round these.
    return std::ranges::equal(actual.values<std::int64_t>(), expected.values<std::int64_t>());
  }
  return std::ranges::equal(to_doubles(actual), to_doubles(expected), [&](double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b)) ||
           (std::isfinite(b) && std::abs(a - b) <= tolerance * (1 + std::abs(b)));
  });
}

MATCHER_P2(IsNear, expected, tolerance, "is " + testing::PrintToString(expected)) {
  return near(arg, expected, tolerance);
}

}  // namespace

std::vector<double> to_doubles(const Tensor& x) {
  const Tensor converted = cast(x, DType::kF64);
  return {converted.values<double>().begin(), converted.values<double>().end()};
}

void PrintTo(const Tensor& x, std::ostream* out) {
  *out << to_string(x.dtype()) << to_string(x.shape()) << " "
       << testing::PrintToString(to_doubles(x));
}

testing::Matcher<const Tensor&> TensorNear(const Tensor& expected, double tolerance) {
  return IsNear(expected, tolerance);
}

testing::Matcher<const Tensor&> TensorEq(const Tensor& expected) { return TensorNear(expected, 0); }

Tensor noise(Shape shape, Index seed, DType dtype) {
  return random_uniform(RandomKey().derive(seed), std::move(shape), -1, 1, dtype);
}

std::vector<Id> random_ids(Index size, Index count, Index seed) {
  std::vector<Id> ids(size);
  for (Index i = 0; i < size; ++i)
    ids[i] = static_cast<Id>(RandomKey(1).derive(seed).below(count, i));
  return ids;
}

testing::AssertionResult gradient_matches(
    const std::function<Tensor(const std::vector<Tensor>&)>& function,
    const std::vector<Tensor>& inputs) {
  const GradientCheck check = check_gradients(function, inputs);
  return testing::AssertionResult(check.passed) << check.message;
}

testing::AssertionResult gradient_matches(const std::function<Tensor(const Tensor&)>& function,
                                          const Tensor& input) {
  const GradientCheck check = check_gradients(function, input);
  return testing::AssertionResult(check.passed) << check.message;
}

Tensor gradient_of(const std::function<Tensor(const Tensor&)>& function, const Tensor& input) {
  Tape tape;
  const Tensor watched = tape.watch(input);
  return tape.gradients(function(watched), {watched}).front();
}

testing::AssertionResult same_at_any_thread_count(const std::function<Tensor()>& compute) {
  Tensor first;
  with_threads(1, [&] { first = compute(); });
  for (const int threads : {2, 5}) {
    Tensor other;
    with_threads(threads, [&] { other = compute(); });
    if (!near(other, first, 0)) return testing::AssertionFailure() << threads << " threads differ";
  }
  return testing::AssertionSuccess();
}

}  // namespace molweave
