#include "molweave/layers/detail/message_cache.h"

#include <array>
#include <limits>

#include "molweave/core/detail/memory.h"

namespace molweave::detail {
namespace {

constexpr int kWays = 8;
constexpr int kNoWay = -1;
constexpr Index kRowsPerSet = kWays / 2;  // Half-full sets seldom overflow before the rows run out.
constexpr Index kLocks = 256;
constexpr std::uint8_t kMostUses = 15;

}  // namespace

// All zeros is an empty set.
struct MessageCache::Set {
  int filled;
  std::array<std::uint8_t, kWays> uses;
  std::array<Id, kWays> slots;
  std::array<ContentKey, kWays> keys;

  int way_of(const ContentKey& key) const {
    for (int way = 0; way < filled; ++way) {
      if (keys[way] == key) return way;
    }
    return kNoWay;
  }
};

MessageCache::MessageCache(Index members, Index width, Index cap_bytes)
    : members_(members),
      width_(width),
      capacity_(std::min<Index>(
          cap_bytes / (members * width * Index{sizeof(float)} + Index{sizeof(Set)} / kRowsPerSet),
          std::numeric_limits<Id>::max())),
      set_count_(capacity_ / kRowsPerSet + 1),
      sets_(map_zeros(set_count_ * sizeof(Set))),
      rows_(map_zeros(capacity_ * members * width * sizeof(float))),
      locks_(kLocks) {}

Index MessageCache::set_of(const ContentKey& key) const {
  return static_cast<Index>((key.high >> 32) * set_count_ >> 32);
}

std::mutex& MessageCache::lock_of(Index set) { return locks_[set % kLocks].mutex; }

float* MessageCache::row_of(Id slot, Index member) {
  return static_cast<float*>(rows_.get()) + (slot * members_ + member) * width_;
}

std::vector<Id> MessageCache::read(std::span<const ContentKey> keys,
                                   std::span<float* const> tables) {
  for (const ContentKey& key : keys)
    __builtin_prefetch(static_cast<Set*>(sets_.get()) + set_of(key));
  std::vector<Id> missing;
  for (Id row = 0; row < std::ssize(keys); ++row) {
    const Index number = set_of(keys[row]);
    Set& set = static_cast<Set*>(sets_.get())[number];
    const std::lock_guard lock(lock_of(number));
    const int way = set.way_of(keys[row]);
    if (way == kNoWay) {
      missing.push_back(row);
      continue;
    }
    if (set.uses[way] < kMostUses) ++set.uses[way];
    for (Index member = 0; member < members_; ++member) {
      std::copy_n(row_of(set.slots[way], member), width_, tables[member] + row * width_);
    }
  }
  return missing;
}

// A free row if there is one, else the row of a key that has not been used lately. If all have,
// the newcomer is turned away and they age, so that a stream of one-off messages cannot flush the
// common ones, while a lasting change in the stream still takes the cache over.
int MessageCache::way_for_new_key(Set& set) {
  if (set.filled < kWays && next_slot_.load() < capacity_) {
    if (const Index slot = next_slot_++; slot < capacity_) {
      set.slots[set.filled] = static_cast<Id>(slot);
      return set.filled++;
    }
  }
  const std::span<std::uint8_t> uses(set.uses.data(), set.filled);
  const auto unused = std::ranges::find(uses, 0);
  if (unused != uses.end()) return static_cast<int>(unused - uses.begin());
  for (std::uint8_t& count : uses) --count;
  return kNoWay;
}

void MessageCache::write(std::span<const ContentKey> keys, std::span<const Id> rows,
                         std::span<const float* const> tables) {
  for (const Id row : rows) {
    const Index number = set_of(keys[row]);
    Set& set = static_cast<Set*>(sets_.get())[number];
    const std::lock_guard lock(lock_of(number));
    if (set.way_of(keys[row]) != kNoWay) continue;  // Another thread was first.
    const int way = way_for_new_key(set);
    if (way == kNoWay) continue;
    set.keys[way] = keys[row];
    set.uses[way] = 1;
    for (Index member = 0; member < members_; ++member) {
      std::copy_n(tables[member] + row * width_, width_, row_of(set.slots[way], member));
    }
  }
}

RecalledMessages::RecalledMessages(MessageCache& cache, std::vector<ContentKey> keys)
    : cache_(cache), keys_(std::move(keys)), tables_(cache.members()) {
  std::vector<float*> rows;
  for (Tensor& table : tables_) {
    table = Tensor::uninitialized({std::ssize(keys_), cache.width()});
    rows.push_back(table.mutable_values<float>().data());
  }
  missing_ = cache.read(keys_, rows);
}

Tensor RecalledMessages::complete(Index member, const Tensor& computed) {
  const Index width = cache_.width();
  const float* from = computed.values<float>().data();
  float* to = tables_[member].mutable_values<float>().data();
  for (Index i = 0; i < std::ssize(missing_); ++i) {
    std::copy_n(from + i * width, width, to + missing_[i] * width);
  }
  if (member + 1 == cache_.members()) {
    std::vector<const float*> rows;
    for (const Tensor& table : tables_) rows.push_back(table.values<float>().data());
    cache_.write(keys_, missing_, rows);
  }
  return tables_[member];
}

}  // namespace molweave::detail
