// Numbers distinct keys in the order in which they are first seen.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "molweave/core/index.h"

namespace molweave::detail {

/// `Hash` gives 64 bits, which need not be well mixed. No number depends on it.
template <class Key, class Hash>
class Numbering {
 public:
  /// Room is made for `expected` keys, and more as needed.
  explicit Numbering(Index expected = 0) {
    keys_.reserve(expected);
    rebuild(std::bit_ceil(static_cast<std::size_t>(std::max<Index>(2 * expected, 16))));
  }

  /// The key's number; a new key gets the next one.
  Id number(const Key& key) {
    const std::size_t slot = slot_of(key);
    if (slots_[slot] != kAbsent) return slots_[slot];
    const Id id = slots_[slot] = static_cast<Id>(keys_.size());
    keys_.push_back(key);
    if (2 * keys_.size() > slots_.size()) rebuild(2 * slots_.size());
    return id;
  }

  std::optional<Id> find(const Key& key) const {
    const Id id = slots_[slot_of(key)];
    return id == kAbsent ? std::nullopt : std::optional(id);
  }

  /// The keys, by number.
  const std::vector<Key>& keys() const { return keys_; }

 private:
  static constexpr Id kAbsent = -1;

  std::size_t slot_of(const Key& key) const {
    std::size_t slot = (static_cast<std::uint64_t>(Hash()(key)) * 0x9e3779b97f4a7c15) >> shift_;
    while (slots_[slot] != kAbsent && !(keys_[slots_[slot]] == key)) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    return slot;
  }

  void rebuild(std::size_t slots) {
    slots_.assign(slots, kAbsent);
    shift_ = std::countl_zero(std::uint64_t{slots - 1});
    for (Id id = 0; id < std::ssize(keys_); ++id) slots_[slot_of(keys_[id])] = id;
  }

  std::vector<Key> keys_;
  std::vector<Id> slots_;
  int shift_ = 0;
};

}  // namespace molweave::detail
