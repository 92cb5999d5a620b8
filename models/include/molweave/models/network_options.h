// The size and form of a property network.
#pragma once

#include <string>

#include "molweave/layers/readout.h"

namespace molweave {

/// An encoder of atoms, a readout and a feed-forward head. The defaults are Chemprop's D-MPNN;
/// default_recipe() has those of the other models.
struct NetworkOptions {
  std::string model = "dmpnn";  ///< One of model_names().
  Index depth = 3;              ///< Steps of message passing, 1 to 64.
  Index width = 300;            ///< The size of a message.
  ReadoutOptions readout;
  Index head_layers = 1;  ///< Hidden layers in the head, 0 to 64.
  Index head_width = 300;
  double dropout = 0;

  // Each of the rest is 0 in a model that has no use for it.

  Index attention_heads = 0;
  Index max_pair_distance = 0;  ///< In bonds. 0 pairs all atoms of a molecule.
  double cutoff = 0;            ///< The distance, in Å, past which atoms do not interact.
  Index gaussians = 0;          ///< The size of an expanded distance.
};

}  // namespace molweave
