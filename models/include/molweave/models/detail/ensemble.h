// Trained networks, ready to predict.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "molweave/layers/detail/message_cache.h"
#include "molweave/models/detail/network.h"

namespace molweave::detail {

/// Holds the members' packed weights and message caches that serve them all. Thread-safe.
class Ensemble {
 public:
  /// With no bytes for a cache, messages are shared within each batch only.
  Ensemble(const Architecture& architecture, std::span<const Parameters> members,
           Index cache_bytes);

  /// -> [molecules, outputs]: values in the targets' units and probabilities, averaged over the
  /// members. All members follow one plan.
  Tensor predict(const Inputs& inputs, Sharing sharing = Sharing::kEqual) const;
  /// -> [molecules, vector_width()]: what each member's head reads, side by side.
  Tensor vectors(const Inputs& inputs) const;
  Index vector_width() const { return std::ssize(members_) * network_.vector_width(); }

 private:
  Tensor with_probabilities(const Tensor& outputs) const;

  std::vector<Target> targets_;
  std::vector<TargetBlock> blocks_;
  Network network_;
  std::vector<Context> members_;
  std::vector<std::unique_ptr<MessageCache>> owned_caches_;
  std::vector<MessageCache*> caches_;  // One for each component, or none.
};

}  // namespace molweave::detail
