// Counter-based random numbers: the same on every machine and at every thread count.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "molweave/core/tensor.h"

namespace molweave {

/// Names a stream of random numbers. A key has no state: number i is a function of the key and i
/// (SplitMix64; Steele, Lea and Flood, 2014). Derive a new key for each use.
class RandomKey {
 public:
  constexpr explicit RandomKey(std::uint64_t seed = 0) : seed_(seed) {}

  /// An independent stream for each number or name.
  RandomKey derive(Index number) const;
  RandomKey derive(std::string_view name) const;

  constexpr std::uint64_t bits(Index counter) const {
    std::uint64_t z = seed_ + (static_cast<std::uint64_t>(counter) + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  /// Uniform on [0, 1).
  constexpr double uniform(Index counter) const {
    return static_cast<double>(bits(counter) >> 11) * 0x1p-53;
  }

  /// Uniform on 0 .. bound - 1, for a positive bound far below 2^64.
  constexpr Index below(Index bound, Index counter) const {
    return static_cast<Index>(bits(counter) % static_cast<std::uint64_t>(bound));
  }

 private:
  std::uint64_t seed_;
};

/// Floats uniform between `low` and `high`.
Tensor random_uniform(RandomKey key, Shape shape, double low, double high,
                      DType dtype = DType::kF32);

/// Standard normal floats. Those farther than `limit` from 0 are drawn again.
/// Throws InvalidArgument for a limit below 0.1.
Tensor random_normal(RandomKey key, Shape shape,
                     double limit = std::numeric_limits<double>::infinity(),
                     DType dtype = DType::kF32);
/// Floats that are 1 with `probability`, else 0. Throws InvalidArgument outside [0, 1].
Tensor random_bernoulli(RandomKey key, Shape shape, double probability, DType dtype = DType::kF32);

/// 0 .. count - 1 in a uniformly random order.
std::vector<Index> random_permutation(RandomKey key, Index count);

}  // namespace molweave
