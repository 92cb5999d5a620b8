// The size and form of a property network.
#pragma once

#include <string>
#include <vector>

#include "molweave/layers/nonlinearity.h"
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
  Nonlinearity head_activation;
  bool batch_norm = false;  ///< Of the molecules' vectors, before the head.
  /// Class probabilities are in proportion to 1 + softplus(output), with two outputs for a binary
  /// target, as in Chemprop's Dirichlet heads.
  bool dirichlet = false;

  /// Molecules in a row, such as 2 for a solute and its solvent; train() takes it from the columns.
  Index components = 1;
  bool shared_encoder = false;  ///< One encoder reads them all.

  // For a D-MPNN only, and as in DmpnnOptions.

  Nonlinearity activation;
  bool message_bias = false;
  bool undirected = false;
  bool atom_messages = false;
  /// If not empty, each component's own negative slope.
  std::vector<double> component_slopes;

  // Each of the rest is 0 in a model that has no use for it.

  Index attention_heads = 0;
  Index max_pair_distance = 0;  ///< In bonds. 0 pairs all atoms of a molecule.
  double cutoff = 0;            ///< The distance, in Å, past which atoms do not interact.
  Index gaussians = 0;          ///< The size of an expanded distance.
};

}  // namespace molweave
