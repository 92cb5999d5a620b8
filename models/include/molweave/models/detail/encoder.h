// The part of a network that differs from model to model.
#pragma once

#include <functional>

#include "molweave/layers/detail/sharing.h"
#include "molweave/layers/parameters.h"

namespace molweave::detail {

class MessageCache;

struct PlanOptions {
  Sharing sharing = Sharing::kEqual;
  MessageCache* cache = nullptr;
};

/// A batch, with all the work done that needs no weights. It refers to its encoder.
struct Encoding {
  /// From the rows of states() to molecules, one link for each atom.
  Links atoms;
  /// `member` is the network's place among those that share the encoding.
  std::function<Tensor(const Context& context, Index member)> states;
};

class Encoder {
 public:
  Encoder(Index state_width, Index vector_width)
      : state_width_(state_width), vector_width_(vector_width) {}
  explicit Encoder(Index width) : Encoder(width, width) {}
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  virtual ~Encoder() = default;

  Index state_width() const { return state_width_; }
  Index vector_width() const { return vector_width_; }

  virtual Encoding plan(const GraphBatch& graph, const PlanOptions& options) const = 0;
  /// From pooled states to the molecules' vectors.
  virtual Tensor finish(const Context& /*context*/, const Tensor& pooled) const { return pooled; }

 private:
  Index state_width_;
  Index vector_width_;
};

/// For states with one row for each atom.
inline Links each_atom(const GraphBatch& graph) {
  return {Segments::uniform(graph.atom_count(), 1), graph.atom_split()};
}

}  // namespace molweave::detail
