// What the featurizers of atoms, bonds and pairs share.
#pragma once

#include <algorithm>

#include "molweave/chem/features.h"

namespace molweave::detail {

/// Writes one feature vector, block by block, into zeros.
class FeatureWriter {
 public:
  explicit FeatureWriter(float* out) : next_(out) {}

  /// Values past the last slot land in it: it is the block's "other".
  template <class Value>
  void one_hot(Value value, int slots) {
    next_[std::min(static_cast<int>(value), slots - 1)] = 1;
    next_ += slots;
  }
  void number(float value) { *next_++ = value; }
  void flag(bool value) { number(value ? 1 : 0); }

 private:
  float* next_;
};

/// Adds the pairs of the molecules that `parts` holds, and gives each atom a wider row of its own.
void add_pairs(std::span<const Molecule> molecules, std::span<const Index> rows, Index max_distance,
               GraphBatchParts& parts);

}  // namespace molweave::detail
