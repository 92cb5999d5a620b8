#include "molweave/core/random.h"

#include <cmath>
#include <numbers>
#include <numeric>

#include "checks.h"
#include "molweave/core/detail/parallel.h"
#include "tensor_access.h"

namespace molweave {
namespace {

// Element i is sample(i).
template <class Sample>
Tensor sampled(std::string_view op, Shape shape, DType dtype, const Sample& sample) {
  Tensor result = detail::allocate_result(op, std::move(shape), dtype);
  detail::check_float(op, result);
  const auto fill = [&]<class T>(std::span<T> out) {
    detail::parallel_for(result.size(), detail::grain_for(1), [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) out[i] = static_cast<T>(sample(i));
    });
  };
  dtype == DType::kF32 ? fill(result.mutable_values<float>())
                       : fill(result.mutable_values<double>());
  return result;
}

}  // namespace

// The complement keeps derived seeds apart from this stream's own numbers.
RandomKey RandomKey::derive(Index number) const {
  return RandomKey(RandomKey(~seed_).bits(number));
}

RandomKey RandomKey::derive(std::string_view name) const {
  RandomKey key = derive(-1 - std::ssize(name));
  for (const char letter : name) key = key.derive(static_cast<unsigned char>(letter));
  return key;
}

Tensor random_uniform(RandomKey key, Shape shape, double low, double high, DType dtype) {
  return sampled("random_uniform", std::move(shape), dtype,
                 [=](Index i) { return low + (high - low) * key.uniform(i); });
}

// Box and Muller, 1958.
Tensor random_normal(RandomKey key, Shape shape, double limit, DType dtype) {
  if (!(limit >= 0.1)) {
    detail::fail<InvalidArgument>("random_normal: the limit is {}; expected at least 0.1", limit);
  }
  return sampled("random_normal", std::move(shape), dtype, [=](Index i) {
    const RandomKey own = key.derive(i);
    for (Index draw = 0;; draw += 2) {
      const double value = std::sqrt(-2 * std::log(1 - own.uniform(draw))) *
                           std::cos(2 * std::numbers::pi * own.uniform(draw + 1));
      if (std::abs(value) <= limit) return value;
    }
  });
}

Tensor random_bernoulli(RandomKey key, Shape shape, double probability, DType dtype) {
  if (!(probability >= 0 && probability <= 1)) {
    detail::fail<InvalidArgument>("random_bernoulli: probability {} is outside [0, 1]",
                                  probability);
  }
  return sampled("random_bernoulli", std::move(shape), dtype,
                 [=](Index i) { return static_cast<int>(key.uniform(i) < probability); });
}

std::vector<Index> random_permutation(RandomKey key, Index count) {
  std::vector<Index> order(detail::checked_count("random_permutation", "count", count));
  std::iota(order.begin(), order.end(), 0);
  for (Index i = count - 1; i > 0; --i) std::swap(order[i], order[key.below(i + 1, i)]);
  return order;
}

}  // namespace molweave
