// Readouts: from the states of atoms to one vector for each molecule.
#pragma once

#include "molweave/core/segment_ops.h"

namespace molweave {

enum class Pooling : std::uint8_t {
  kSum,
  kMean,
  kScaledSum,  ///< The sum over a constant: keeps a molecule's size, at about the mean's scale.
};

struct Readout {
  Pooling pooling = Pooling::kScaledSum;
  double divisor = 100;  ///< For kScaledSum.

  /// [atoms, width] -> [molecules, width]. A molecule without atoms gets zeros.
  Tensor operator()(const Tensor& atoms, const Segments& atom_split) const;
  /// The same where atoms share rows of `states`: each link is an atom, from row to molecule.
  Tensor operator()(const Tensor& states, const Links& atoms) const;
};

}  // namespace molweave
