#include "molweave/core/hash_table.h"

#include <cstring>
#include <numeric>

#include "checks.h"
#include "indices.h"
#include "molweave/core/detail/numbering.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/core/gather_scatter.h"
#include "molweave/core/partition.h"
#include "molweave/core/shaping.h"
#include "molweave/core/tape.h"
#include "tensor_access.h"

namespace molweave {

using detail::joined;

// Row 0 of the values is the default, and key number n has row n + 1.
class ShardedHashTable::Shard {
 public:
  explicit Shard(const Tensor& default_value)
      : values_(reshape(default_value, joined({1}, default_value.shape()))) {}

  Index size() const { return std::ssize(numbers_.keys()); }

  void insert(const Tensor& keys, const Tensor& values) {
    // Room comes first, so that no key is left without a row if there is none to be had.
    if (const Index needed = size() + keys.dim(0) + 1; needed > values_.dim(0)) {
      const Index more = std::max(needed - values_.dim(0), values_.dim(0) / 2);
      values_ = concat({values_, zeros(detail::with_rows(values_, more), values_.dtype())}, 0);
    }
    scatter_nd_update(values_,
                      rows_of(keys, [&](const std::string& key) { return numbers_.number(key); }),
                      values);
  }

  Tensor lookup(const Tensor& keys) const {
    return gather_nd(values_, rows_of(keys, [&](const std::string& key) {
                       return numbers_.find(key).value_or(-1);
                     }));
  }

  Entries entries(const Shape& key_shape) const {
    Tensor keys = Tensor::uninitialized(joined({size()}, key_shape), DType::kI64);
    std::byte* next = detail::mutable_bytes_of(keys);
    for (const std::string& key : numbers_.keys()) {
      std::memcpy(std::exchange(next, next + key.size()), key.data(), key.size());
    }
    return {keys, slice(values_, 0, 1, size() + 1)};
  }

 private:
  template <class NumberOf>
  static Tensor rows_of(const Tensor& keys, const NumberOf& number_of) {
    const std::size_t bytes = detail::row_size(keys) * sizeof(Index);
    const char* next = reinterpret_cast<const char*>(detail::bytes_of(keys));
    Tensor rows = Tensor::uninitialized({keys.dim(0), 1}, DType::kI32);
    std::string key;
    for (Id& row : rows.mutable_values<Id>()) {
      row = number_of(key.assign(std::exchange(next, next + bytes), bytes)) + 1;
    }
    return rows;
  }

  detail::Numbering<std::string, std::hash<std::string>> numbers_;  // Of the keys' bytes.
  Tensor values_;
};

ShardedHashTable::ShardedHashTable(const Tensor& default_value, const HashTableOptions& options)
    : default_value_(stop_gradient(default_value)), key_shape_(options.key_shape) {
  constexpr std::string_view kOp = "ShardedHashTable";
  detail::check_numeric(kOp, default_value);
  if (options.shards < 1 || options.shards > kMaxPartitions) {
    detail::fail<InvalidArgument>("{}: {} shards; expected 1 to {}", kOp, options.shards,
                                  kMaxPartitions);
  }
  if (detail::checked_size(kOp, key_shape_, DType::kI64) == 0) {
    detail::fail<ShapeError>("{}: a key of shape {} is empty", kOp, to_string(key_shape_));
  }
  shards_.assign(options.shards, Shard(default_value_));
}

ShardedHashTable::ShardedHashTable(ShardedHashTable&& other) noexcept = default;
ShardedHashTable& ShardedHashTable::operator=(ShardedHashTable&& other) noexcept = default;
ShardedHashTable::~ShardedHashTable() = default;

Tensor ShardedHashTable::checked_keys(std::string_view op, const Tensor& keys) const {
  detail::check_integers(op, "keys", keys);
  detail::check_shape(op, "keys", keys, joined({keys.rank() > 0 ? keys.dim(0) : 1}, key_shape_));
  return cast(keys, DType::kI64);
}

Tensor ShardedHashTable::shards_of(const Tensor& keys) const {
  const Index width = detail::row_size(keys);
  const std::span<const Index> integers = keys.values<Index>();
  Tensor shards = Tensor::uninitialized({keys.dim(0)}, DType::kI32);
  const std::span<Id> out = shards.mutable_values<Id>();
  for (Index i = 0; i < shards.size(); ++i) {
    out[i] = static_cast<Id>(std::abs(integers[i * width] % std::ssize(shards_)));
  }
  return shards;
}

void ShardedHashTable::insert(const Tensor& keys, const Tensor& values) {
  constexpr std::string_view kOp = "ShardedHashTable::insert";
  const Tensor wide = checked_keys(kOp, keys);
  detail::check_same_dtype(kOp, default_value_, values);
  detail::check_shape(kOp, "values", values, joined({wide.dim(0)}, default_value_.shape()));
  const Tensor shards = shards_of(wide);
  const Index count = std::ssize(shards_);
  const std::vector<Tensor> key_parts = dynamic_partition(wide, shards, count);
  const std::vector<Tensor> value_parts = dynamic_partition(stop_gradient(values), shards, count);
  detail::parallel_for(count, 1, [&](Index begin, Index end) {
    for (Index shard = begin; shard < end; ++shard)
      shards_[shard].insert(key_parts[shard], value_parts[shard]);
  });
}

Tensor ShardedHashTable::lookup(const Tensor& keys) const {
  const Tensor wide = checked_keys("ShardedHashTable::lookup", keys);
  const Tensor shards = shards_of(wide);
  const Index count = std::ssize(shards_);
  std::vector<Tensor> parts = dynamic_partition(wide, shards, count);
  detail::parallel_for(count, 1, [&](Index begin, Index end) {
    for (Index shard = begin; shard < end; ++shard)
      parts[shard] = shards_[shard].lookup(parts[shard]);
  });
  std::vector<Id> positions(wide.dim(0));
  std::iota(positions.begin(), positions.end(), 0);
  return dynamic_stitch(dynamic_partition(view<Id>(positions, {wide.dim(0)}), shards, count),
                        parts);
}

ShardedHashTable::Entries ShardedHashTable::export_entries() const {
  std::vector<Tensor> keys;
  std::vector<Tensor> values;
  for (const Shard& shard : shards_) {
    const Entries entries = shard.entries(key_shape_);
    keys.push_back(entries.keys);
    values.push_back(entries.values);
  }
  return {concat(keys, 0), concat(values, 0)};
}

std::vector<Index> ShardedHashTable::shard_sizes() const {
  std::vector<Index> sizes(shards_.size());
  std::ranges::transform(shards_, sizes.begin(), &Shard::size);
  return sizes;
}

Index ShardedHashTable::size() const {
  const std::vector<Index> sizes = shard_sizes();
  return std::accumulate(sizes.begin(), sizes.end(), Index{0});
}

}  // namespace molweave
