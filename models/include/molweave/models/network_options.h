// The size and form of a property network.
#pragma once

#include "molweave/layers/readout.h"

namespace molweave {

/// A D-MPNN, a readout and a feed-forward head. The defaults are Chemprop's.
struct NetworkOptions {
  Index depth = 3;    ///< Steps of message passing, 1 to 64.
  Index width = 300;  ///< The size of a message.
  Readout readout;
  Index head_layers = 1;  ///< Hidden layers in the head, 0 to 64.
  Index head_width = 300;
  double dropout = 0;
};

}  // namespace molweave
