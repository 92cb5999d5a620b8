// Readouts: from the states of atoms to one vector for each molecule.
#pragma once

#include "molweave/core/segment_ops.h"
#include "molweave/layers/dense.h"

namespace molweave {

enum class Pooling : std::uint8_t {
  kSum,
  kMean,
  kScaledSum,  ///< The sum over a constant: keeps a molecule's size, at about the mean's scale.
  kMax,
  kAttention,  ///< A mean weighted by the softmax of a learned, linear score of each atom.
};

struct ReadoutOptions {
  Pooling pooling = Pooling::kScaledSum;
  double divisor = 100;  ///< For kScaledSum.
};

class Readout {
 public:
  /// Throws InvalidArgument unless the divisor is a positive number.
  Readout(const Scope& scope, Index width, const ReadoutOptions& options = {});

  /// [atoms, width] -> [molecules, width]. A molecule without atoms gets zeros.
  Tensor operator()(const Context& context, const Tensor& atoms, const Segments& atom_split) const;
  /// The same where atoms share rows of `states`: each link is an atom, from row to molecule.
  Tensor operator()(const Context& context, const Tensor& states, const Links& atoms) const;

 private:
  ReadoutOptions options_;
  std::optional<Linear> score_;
};

}  // namespace molweave
