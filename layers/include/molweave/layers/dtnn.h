// The deep tensor neural network's layers. Schütt et al., 2017.
// Its first layer is an Embedding of kElements rows, read at GraphBatch::elements().
#pragma once

#include "molweave/core/neighbours.h"
#include "molweave/layers/dense.h"
#include "molweave/layers/distances.h"

namespace molweave {

struct DtnnStepOptions {
  Index width = 32;    ///< Of an atom's state.
  Index factors = 64;  ///< Of the space in which states and distances are multiplied.
  Index gaussians = 32;
  Activation activation = Activation::kTanh;
};

/// One pass of interactions. With c an atom's state, d a pair's expanded distance, f the
/// activation, and a(j) = c(j) W_atom + b_atom:
///
///     c'(i) = c(i) + sum over links from j to i of f((a(j) * (d W_distance + b_distance))
///     W_output)
///                  - f((a(i) * b_distance) W_output)
///
/// The last term is what a link from i to itself, with d = 0, would add. It is subtracted whether
/// or not there is such a link.
class DtnnStep {
 public:
  DtnnStep(const Scope& scope, const DtnnStepOptions& options);

  /// [atoms, width] -> [atoms, width].
  Tensor operator()(const Context& context, const Tensor& atoms, const Neighbours& neighbours,
                    const ExpandedDistances& distances) const;

 private:
  Index gaussians_;
  Linear atom_;
  Linear distance_;
  Linear output_;
};

struct DtnnGatherOptions {
  Index inputs = 32;
  std::vector<Index> hidden = {64};
  Index outputs = 1;
  Activation activation = Activation::kTanh;
  bool activate_output = false;
};

/// A small network gives each atom's contribution, and a molecule's are summed.
class DtnnGather {
 public:
  DtnnGather(const Scope& scope, const DtnnGatherOptions& options);

  /// [atoms, inputs] -> [molecules, outputs].
  Tensor operator()(const Context& context, const Tensor& atoms, const Segments& atom_split) const;
  /// [atoms, inputs] -> [atoms, outputs]: before the sum.
  Tensor contributions(const Context& context, const Tensor& atoms) const {
    return network_(context, atoms);
  }

 private:
  Mlp network_;
};

}  // namespace molweave
