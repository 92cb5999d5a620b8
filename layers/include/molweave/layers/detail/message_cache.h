// Keeps a D-MPNN's messages from one batch to the next.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "molweave/core/tensor.h"
#include "molweave/layers/detail/content_key.h"

namespace molweave::detail {

/// Maps a message's key to its row in each member of an ensemble, within a cap on memory.
/// It serves one fixed set of weights. Thread-safe.
///
/// The cache is set-associative, like a processor's: a key may lie only in one small set, and a new
/// key displaces the least used of its set. Rows are copied in and out under the set's lock, so
/// nothing that a reader holds can be evicted.
class MessageCache {
 public:
  /// Memory is touched only as rows arrive.
  MessageCache(Index members, Index width, Index cap_bytes);

  Index members() const { return members_; }
  Index width() const { return width_; }
  /// The number of messages held.
  Index size() const { return std::min(next_slot_.load(), capacity_); }
  Index capacity() const { return capacity_; }

  /// Copies the message of each keys[i] to row i of each member's table. Returns the i of the
  /// keys that are not here.
  std::vector<Id> read(std::span<const ContentKey> keys, std::span<float* const> tables);
  /// Offers rows `rows` of the members' tables, under their keys.
  void write(std::span<const ContentKey> keys, std::span<const Id> rows,
             std::span<const float* const> tables);

 private:
  struct Set;
  struct alignas(64) Lock {
    std::mutex mutex;
  };

  Index set_of(const ContentKey& key) const;
  std::mutex& lock_of(Index set);
  float* row_of(Id slot, Index member);
  int way_for_new_key(Set& set);

  Index members_;
  Index width_;
  Index capacity_;
  Index set_count_;
  std::shared_ptr<void> sets_;
  std::shared_ptr<void> rows_;
  std::vector<Lock> locks_;
  std::atomic<Index> next_slot_ = 0;
};

/// The distinct messages of one step of one batch: some recalled, the rest still to be computed.
class RecalledMessages {
 public:
  RecalledMessages(MessageCache& cache, std::vector<ContentKey> keys);

  /// The positions, among the keys, of the messages to compute.
  std::span<const Id> missing() const { return missing_; }

  /// All of a member's messages, given the missing ones. After the last member, the cache is
  /// offered what was computed.
  Tensor complete(Index member, const Tensor& computed);

 private:
  MessageCache& cache_;
  std::vector<ContentKey> keys_;
  std::vector<Tensor> tables_;
  std::vector<Id> missing_;
};

}  // namespace molweave::detail
