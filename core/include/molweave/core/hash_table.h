// A table from integer keys to tensors' rows, divided into shards that work in parallel.
#pragma once

#include <vector>

#include "molweave/core/tensor.h"

namespace molweave {

struct HashTableOptions {
  Index shards = 1;
  /// The shape of one key: a scalar, or more integers that together are the key.
  Shape key_shape;
};

/// A key's shard is the absolute value of its first integer, modulo the number of shards. Keys are
/// i32 or i64; misfitting shapes throw ShapeError. Many threads may look up, while none inserts.
class ShardedHashTable {
 public:
  /// `default_value` is what a missing key gives, and fixes the type and shape of all values.
  explicit ShardedHashTable(const Tensor& default_value, const HashTableOptions& options = {});
  ShardedHashTable(ShardedHashTable&& other) noexcept;
  ShardedHashTable& operator=(ShardedHashTable&& other) noexcept;
  ~ShardedHashTable();

  /// [n, key shape...] and [n, value shape...]. A later value replaces an earlier one.
  void insert(const Tensor& keys, const Tensor& values);

  /// [n, key shape...] -> [n, value shape...], a constant.
  Tensor lookup(const Tensor& keys) const;

  struct Entries {
    Tensor keys;  ///< i64.
    Tensor values;
  };
  /// Shard by shard, each in the order of first insertion.
  Entries export_entries() const;

  Index size() const;
  std::vector<Index> shard_sizes() const;

 private:
  class Shard;

  Tensor checked_keys(std::string_view op, const Tensor& keys) const;
  Tensor shards_of(const Tensor& keys) const;

  Tensor default_value_;
  Shape key_shape_;
  std::vector<Shard> shards_;
};

}  // namespace molweave
