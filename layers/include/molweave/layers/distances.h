// Distances between atoms as the input of a network.
#pragma once

#include <optional>

#include "molweave/core/tensor.h"

namespace molweave {

struct DistanceOptions {
  Index gaussians = 32;  ///< At least 2.
  double cutoff = 5;     ///< In the unit of the distances.
};

struct ExpandedDistances {
  /// [pairs, gaussians].
  Tensor gaussians;
  /// [pairs, 1], if each pair's effect is to be scaled.
  std::optional<Tensor> envelope;

  /// `filters`, one row for each pair, times the envelope.
  Tensor faded(const Tensor& filters) const;
};

/// Gaussians exp(-(d - centre)^2 / (2 spacing^2)) with evenly spaced centres from 0 to the cutoff,
/// and the envelope (1 + cos(pi d / cutoff)) / 2, which is 0 from the cutoff on, so that no
/// prediction jumps as an atom crosses it. Takes a vector of floats; the results are constants.
/// Throws InvalidArgument for options outside their ranges.
ExpandedDistances expand_distances(const Tensor& distances, const DistanceOptions& options = {});

}  // namespace molweave
