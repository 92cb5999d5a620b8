#include "molweave/core/segments.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>
#include <optional>

#include "checks.h"
#include "segments_access.h"

namespace molweave {

using detail::checked_count;
using detail::fail;

class Segments::State {
 public:
  State(std::vector<Id> ids, Id count, bool sorted)
      : own_ids_(std::move(ids)), ids_(own_ids_), count_(count), sorted_(sorted) {}
  State(const Tensor& ids, Id count, bool sorted)
      : shared_ids_(ids), ids_(ids.values<Id>()), count_(count), sorted_(sorted) {}

  std::span<const Id> ids() const { return ids_; }
  Id count() const { return count_; }
  bool sorted() const { return sorted_; }

  // Built on first use: an index that only gathers never needs its rows grouped.
  struct Groups {
    std::vector<Id> offsets;
    std::vector<Id> order;
  };

  const Groups& groups() const {
    // Not call_once, which makes a system call each time that it runs its function.
    if (!grouped_.load(std::memory_order_acquire)) {
      const std::lock_guard lock(mutex_);
      if (groups_.offsets.empty()) groups_ = counting_sort();
      grouped_.store(true, std::memory_order_release);
    }
    return groups_;
  }

 private:
  Groups counting_sort() const {
    Groups groups{.offsets = std::vector<Id>(count_ + 1, 0)};
    for (const Id id : ids_) ++groups.offsets[id + 1];
    std::partial_sum(groups.offsets.begin(), groups.offsets.end(), groups.offsets.begin());
    if (sorted_) return groups;
    std::vector<Id> next = groups.offsets;
    groups.order.resize(ids_.size());
    for (Id row = 0; row < std::ssize(ids_); ++row) groups.order[next[ids_[row]]++] = row;
    return groups;
  }

  std::vector<Id> own_ids_;  // One of these two holds the ids.
  std::optional<Tensor> shared_ids_;
  std::span<const Id> ids_;
  Id count_;
  bool sorted_;
  mutable std::atomic<bool> grouped_ = false;
  mutable std::mutex mutex_;
  mutable Groups groups_;
};

namespace {

Id check_ids(std::string_view op, std::span<const Id> ids, Index count) {
  checked_count(op, "the number of ids", std::ssize(ids));
  const Id bound = checked_count(op, "count", count);
  const auto is_stray = [&](Id id) {
    return static_cast<unsigned>(id) >= static_cast<unsigned>(bound);
  };
  if (std::ranges::count_if(ids, is_stray) > 0) {  // Counting, unlike searching, is vectorized.
    const auto stray = std::ranges::find_if(ids, is_stray);
    fail<RangeError>("{}: ids[{}] = {} is outside [0, {})", op, stray - ids.begin(), *stray, count);
  }
  return bound;
}

}  // namespace

Segments::Segments() {
  static const auto kEmpty = std::make_shared<const State>(std::vector<Id>(), 0, true);
  state_ = kEmpty;
}

Segments::Segments(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Segments detail::SegmentsAccess::trusted(const Tensor& ids, Id count, bool sorted) {
  return Segments(std::make_shared<const Segments::State>(ids, count, sorted));
}

Segments Segments::sorted(std::vector<Id> ids, Index count) {
  const Id bound = check_ids("Segments::sorted", ids, count);
  if (const auto drop = std::is_sorted_until(ids.begin(), ids.end()); drop != ids.end()) {
    fail<OrderError>(
        "Segments::sorted: ids[{}] = {} follows {}; ids must not decrease (use Segments::unsorted)",
        drop - ids.begin(), *drop, *(drop - 1));
  }
  return Segments(std::make_shared<const State>(std::move(ids), bound, true));
}

Segments Segments::unsorted(std::vector<Id> ids, Index count) {
  const Id bound = check_ids("Segments::unsorted", ids, count);
  const bool sorted = std::is_sorted(ids.begin(), ids.end());
  return Segments(std::make_shared<const State>(std::move(ids), bound, sorted));
}

Segments Segments::from_sizes(std::span<const Id> sizes) {
  constexpr std::string_view kOp = "Segments::from_sizes";
  const Id count = checked_count(kOp, "the number of sizes", std::ssize(sizes));
  Index total = 0;
  for (Id id = 0; id < count; ++id) {
    if (sizes[id] < 0) fail<RangeError>("{}: sizes[{}] = {} is negative", kOp, id, sizes[id]);
    total += sizes[id];
  }
  std::vector<Id> ids(checked_count(kOp, "the sum of the sizes", total));
  auto next = ids.begin();
  for (Id id = 0; id < count; ++id) next = std::fill_n(next, sizes[id], id);
  return Segments(std::make_shared<const State>(std::move(ids), count, true));
}

Segments Segments::uniform(Index count, Index rows_each) {
  constexpr std::string_view kOp = "Segments::uniform";
  const Id segments = checked_count(kOp, "count", count);
  const Id rows = checked_count(kOp, "rows_each", rows_each);
  checked_count(kOp, "the number of rows", count * rows_each);
  return from_sizes(std::vector<Id>(segments, rows));
}

Index Segments::size() const { return std::ssize(state_->ids()); }
Index Segments::count() const { return state_->count(); }
bool Segments::is_sorted() const { return state_->sorted(); }
std::span<const Id> Segments::ids() const { return state_->ids(); }
std::span<const Id> Segments::offsets() const { return state_->groups().offsets; }
std::span<const Id> Segments::order() const { return state_->groups().order; }

}  // namespace molweave
