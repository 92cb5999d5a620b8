// The directed message-passing network.
#pragma once

#include "molweave/core/graph_batch.h"
#include "molweave/layers/dense.h"
#include "molweave/layers/nonlinearity.h"

namespace molweave {

namespace detail {
struct MessagePlan;
}

struct DmpnnOptions {
  Index atom_features = 0;
  Index bond_features = 0;
  Index width = 300;
  Index depth = 3;  ///< An atom's state reaches this many bonds out. At least 1.
  double dropout = 0;

  // Chemprop's variations on the equations below.

  Nonlinearity activation;  ///< In place of ReLU.
  bool bias = false;        ///< W_input and W_message each have one, added once for each edge.
  bool undirected = false;  ///< Each h(f) in the sum is first averaged with that of f's reverse.
  /// i(e) reads only x(u), and the sum is of [h(f) | b(f)] over all edges into u.
  bool atom_messages = false;
};

/// Passes messages along directed bonds (Yang et al., 2019). With x for an atom's features, b for
/// a bond's, and e running from atom u:
///
///     h_0(e) = relu(i(e)),  where i(e) = [x(u) | b(e)] W_input
///     h_t(e) = relu(i(e) + sum of h_{t-1}(f) W_message over edges f into u, but e's reverse)
///     a(v)   = relu(x(v) W_atom + bias + sum of h_{depth-1}(f) W_output over edges f into v)
///
/// Edges with the same surroundings share one computation, unless dropout is active. An atom's
/// state does not depend, by a single bit, on the order of atoms or on the rest of the batch.
class Dmpnn {
 public:
  Dmpnn(const Scope& scope, const DmpnnOptions& options);

  /// -> [atoms, width].
  Tensor operator()(const Context& context, const GraphBatch& graph) const;

  /// For the library's own networks: the states of the plan's distinct atoms. `member` is this
  /// layer's place among those that share the plan.
  Tensor operator()(const Context& context, const detail::MessagePlan& plan, Index member) const;

 private:
  DmpnnOptions options_;
  Linear input_;
  Linear message_;
  std::optional<Linear> bond_message_;
  std::optional<ParameterId> message_bias_;
  ParameterId atom_weight_;
  ParameterId output_weight_;
  ParameterId output_bias_;
  Dropout dropout_;
};

}  // namespace molweave
