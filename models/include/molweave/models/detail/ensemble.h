// Trained networks, ready to predict.
#pragma once

#include <memory>

#include "molweave/models/detail/network.h"

namespace molweave::detail {

/// Holds the members' packed weights and one message cache for all of them. Thread-safe.
class Ensemble {
 public:
  /// With no bytes for a cache, messages are shared within each batch only.
  Ensemble(const Architecture& architecture, std::span<const Parameters> members,
           Index cache_bytes);

  /// -> [molecules, outputs]: values in the targets' units and probabilities, averaged over the
  /// members. All members follow one plan.
  Tensor predict(const GraphBatch& graph, Sharing sharing = Sharing::kEqual) const;

 private:
  struct Member {
    Network network;
    Context context;
  };

  Tensor in_natural_units(const Tensor& outputs) const;

  Index depth_;
  std::vector<Member> members_;
  std::vector<TargetBlock> blocks_;
  Tensor means_;  // By output; 0 and 1 for probabilities.
  Tensor scales_;
  std::unique_ptr<MessageCache> cache_;
};

}  // namespace molweave::detail
