// AtomPairs: ordered pairs of atoms, bonded or not.
#pragma once

#include <span>

#include "molweave/core/segment_ops.h"
#include "molweave/core/tensor.h"

namespace molweave {

/// Pairs (a, b) in any order. The mirror of (a, b) is (b, a).
class AtomPairs {
 public:
  /// No pairs and no atoms.
  AtomPairs() = default;
  /// `atom_to_pair` holds a and b for each pair in turn. Throws ShapeError for an odd number,
  /// RangeError for an atom that is not there, and InvalidArgument if a pair repeats.
  AtomPairs(std::span<const Id> atom_to_pair, Index atom_count);

  Index size() const { return first_.size(); }
  /// Pairs to their first atoms.
  const Segments& pair_split() const { return first_; }
  /// Pairs to their second atoms.
  const Segments& partner() const { return second_; }
  /// The first and second atoms of the pairs, and after those, of any mirrors that are not among
  /// them.
  const Links& both_ways() const { return both_ways_; }
  /// Pairs to their mirrors' places in both_ways().
  const Segments& mirror() const { return mirror_; }
  /// i32 [pairs, 2]: both atoms.
  Tensor atom_to_pair() const;

 private:
  Segments first_;
  Segments second_;
  Links both_ways_;
  Segments mirror_;
};

}  // namespace molweave
