// Segments: a checked assignment of rows to numbered groups.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "molweave/core/index.h"

namespace molweave {

namespace detail {
struct SegmentsAccess;
}

/// Assigns each of size() rows to one of count() segments: atoms to molecules, edges to atoms.
/// Segments may be empty, the last one too. Ids are checked once, here, and ops trust them.
/// Immutable, cheap to copy and safe to share between threads. Both numbers are below 2^31.
class Segments {
 public:
  /// No rows and no segments.
  Segments();

  /// Throws RangeError for an id outside [0, count), and OrderError if ids decrease.
  static Segments sorted(std::vector<Id> ids, Index count);
  /// Ids in any order. Throws RangeError for an id outside [0, count).
  static Segments unsorted(std::vector<Id> ids, Index count);
  /// Consecutive segments with these numbers of rows. Throws RangeError for a negative one.
  static Segments from_sizes(std::span<const Id> sizes);
  /// `count` consecutive segments of `rows_each` rows.
  static Segments uniform(Index count, Index rows_each);

  /// The number of rows.
  Index size() const;
  /// The number of segments.
  Index count() const;
  bool is_sorted() const;
  /// Each row's segment.
  std::span<const Id> ids() const;

  /// count() + 1 positions: segment s holds the rows order()[offsets()[s] .. offsets()[s + 1]).
  std::span<const Id> offsets() const;
  /// The rows, stably sorted by segment. Empty if is_sorted(): then each row is in its place.
  std::span<const Id> order() const;

 private:
  friend detail::SegmentsAccess;
  class State;
  explicit Segments(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

}  // namespace molweave
