// Assertions on tensors, gradients and errors.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <limits>
#include <ostream>

#include "molweave/core/core.h"

namespace molweave {

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInf = std::numeric_limits<double>::infinity();

void PrintTo(const Tensor& x, std::ostream* out);

std::vector<double> to_doubles(const Tensor& x);

/// The same type and shape, and each element within tolerance * (1 + |expected|). NaN equals NaN.
testing::Matcher<const Tensor&> TensorNear(const Tensor& expected, double tolerance);
testing::Matcher<const Tensor&> TensorEq(const Tensor& expected);

/// Uniform on [-1, 1].
Tensor noise(Shape shape, Index seed, DType dtype = DType::kF64);
/// `size` ids below `count`.
std::vector<Id> random_ids(Index size, Index count, Index seed);

testing::AssertionResult gradient_matches(const std::function<Tensor(const Tensor&)>& function,
                                          const Tensor& input);
testing::AssertionResult gradient_matches(
    const std::function<Tensor(const std::vector<Tensor>&)>& function,
    const std::vector<Tensor>& inputs);

/// The gradient of the sum of function(input).
Tensor gradient_of(const std::function<Tensor(const Tensor&)>& function, const Tensor& input);

testing::AssertionResult same_at_any_thread_count(const std::function<Tensor()>& compute);

/// `work` throws an Exception whose message contains `words`.
template <class Exception>
testing::AssertionResult throws(const std::function<void()>& work, std::string_view words) {
  try {
    work();
  } catch (const Exception& error) {
    if (std::string_view(error.what()).find(words) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace molweave

#define EXPECT_FAILS(expression, Exception, words) \
  EXPECT_TRUE(molweave::throws<Exception>([&] { static_cast<void>(expression); }, words))
