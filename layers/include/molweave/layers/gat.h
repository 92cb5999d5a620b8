// The graph attention network.
#pragma once

#include <vector>

#include "molweave/core/graph_batch.h"
#include "molweave/layers/dense.h"

namespace molweave {

struct GatOptions {
  Index atom_features = 0;
  Index bond_features = 0;
  Index width = 256;  ///< Of all heads together.
  Index heads = 4;    ///< Must divide the width.
  Index depth = 3;    ///< At least 1.
  double dropout = 0;
};

/// Each atom weighs itself and its neighbours, in each head apart (Veličković et al., 2018). With
/// m = h W, and b for the features of the bond from u to v, which are 0 where u is v:
///
///     score(u, v) = leaky_relu(m(u) a_source + m(v) a_target + b a_bond), with a slope of 0.2
///     h'(v)       = relu(bias + sum over u of softmax(score(., v))(u) m(u))
class Gat {
 public:
  Gat(const Scope& scope, const GatOptions& options);

  /// -> [atoms, width].
  Tensor operator()(const Context& context, const GraphBatch& graph) const;

 private:
  struct Step {
    Linear message;
    ParameterId source_attention;
    ParameterId target_attention;
    Linear bond_attention;
    ParameterId bias;
  };

  Index heads_;
  std::vector<Step> steps_;
  Dropout dropout_;
};

}  // namespace molweave
