// All that the library knows of one model.
#pragma once

#include <memory>

#include "molweave/models/detail/network.h"
#include "molweave/models/recipe.h"

namespace molweave::detail {

struct ModelKind {
  Representation representation;
  /// A setting of the network that is 0 here, though it need not be, does not apply to the model.
  Recipe recipe;
  std::shared_ptr<const Encoder> (*make_encoder)(const Scope&, const Architecture&);
  /// A training step is divided into pieces of about this many rows: atoms, or pairs if there are
  /// any. Small pieces stay in cache; large ones share more, and give better batch statistics.
  Index training_rows;
  bool caches_messages = false;
};

template <class Concrete>
std::shared_ptr<const Encoder> make(const Scope& scope, const Architecture& architecture) {
  return std::make_shared<const Concrete>(scope, architecture);
}

// To add a model, define NAME_model() in a file under kinds/, and give it a line here.
// clang-format off
#define MOLWEAVE_MODELS(MODEL) \
  MODEL(dmpnn)                 \
  MODEL(gin)                   \
  MODEL(gcn)                   \
  MODEL(gat)                   \
  MODEL(weave)                 \
  MODEL(dtnn)                  \
  MODEL(schnet)
// clang-format on

#define MOLWEAVE_DECLARE_MODEL(name) ModelKind name##_model();
MOLWEAVE_MODELS(MOLWEAVE_DECLARE_MODEL)
#undef MOLWEAVE_DECLARE_MODEL

/// Throws InvalidArgument, listing the models, for another name.
const ModelKind& kind_of(std::string_view model);

}  // namespace molweave::detail
