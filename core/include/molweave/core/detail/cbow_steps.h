// The fused update behind "molweave embed train".
#pragma once

#include <span>

#include "molweave/core/index.h"

namespace molweave::detail {

/// Rows are padded with zeros to a multiple of this many floats, which is a cache line.
inline constexpr Index kCbowRowStep = 16;
inline constexpr Index kMostCbowWidth = 4096;
inline constexpr Index kMostNegatives = 63;

/// tokens[centre] is predicted from the other tokens from `begin` up to `end`, which are not none.
struct CbowExample {
  Id begin;
  Id centre;
  Id end;
};

struct CbowSteps {
  float* inputs;   // [vocabulary, width]
  float* outputs;  // The same.
  Index width;
  std::span<const Id> tokens;
  std::span<const CbowExample> examples;
  const Id* negatives;  // [examples, negative_count]
  Index negative_count;
  float rate;
};

/// For each example in turn, one step of gradient descent on negative_sampling_loss() of the mean
/// of its context's input rows. As in word2vec, each of those rows moves as far as their mean
/// should. Runs on the caller's thread and checks nothing.
void cbow_steps(const CbowSteps& steps);

}  // namespace molweave::detail
