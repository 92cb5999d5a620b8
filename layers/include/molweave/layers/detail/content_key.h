// A 128-bit name for a piece of content.
#pragma once

#include <cstdint>

namespace molweave::detail {

/// Equal content has equal keys. Unequal content is taken to have unequal keys: among 10^12 keys,
/// the chance of any collision is near 10^-15.
struct ContentKey {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const ContentKey&) const = default;
  bool operator<(const ContentKey& other) const {
    return low != other.low ? low < other.low : high < other.high;
  }

  struct Hash {
    std::uint64_t operator()(const ContentKey& key) const { return key.low; }
  };
};

}  // namespace molweave::detail
