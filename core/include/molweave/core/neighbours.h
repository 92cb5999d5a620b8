// Which atoms are near each other in space.
#pragma once

#include "molweave/core/segments.h"
#include "molweave/core/tensor.h"

namespace molweave {

/// Each link brings one atom a message from a neighbour. The two links between two atoms share a
/// pair, so whatever depends only on their distance is computed once.
struct Neighbours {
  Segments atom;       ///< Links to the atoms that receive.
  Segments neighbour;  ///< Links to the atoms that send.
  Segments pair;       ///< Links to their pairs.
  Tensor distances;    ///< [pairs].
};

/// All pairs of different atoms of one molecule that are nearer than `cutoff`. `positions` is
/// [atoms, 3], f32 or f64; the distances have its type, and are constants. At a given density,
/// time and memory are linear in the number of atoms.
/// Throws InvalidArgument unless the cutoff is positive and the positions are finite.
Neighbours find_neighbours(const Tensor& positions, const Segments& atom_split, double cutoff);

}  // namespace molweave
