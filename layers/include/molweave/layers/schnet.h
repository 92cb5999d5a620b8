// SchNet's interaction. Schütt et al., 2017.
#pragma once

#include "molweave/core/neighbours.h"
#include "molweave/layers/dense.h"
#include "molweave/layers/distances.h"

namespace molweave {

struct SchNetOptions {
  Index width = 64;
  Index gaussians = 32;
};

/// A convolution whose filter is a learned function of distance. With h an atom's state, d a pair's
/// expanded distance, and each MLP two layers with a shifted softplus between them:
///
///     h'(i) = h(i) + MLP_update(sum over links from j to i of (h(j) W) * MLP_filter(d) * envelope)
///
/// A pair's filter is computed once, for both of its links.
class SchNetInteraction {
 public:
  SchNetInteraction(const Scope& scope, const SchNetOptions& options);

  /// [atoms, width] -> [atoms, width].
  Tensor operator()(const Context& context, const Tensor& atoms, const Neighbours& neighbours,
                    const ExpandedDistances& distances) const;

 private:
  Mlp filter_;
  Linear message_;
  Mlp update_;
};

}  // namespace molweave
