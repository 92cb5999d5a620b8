// Coordinates as they come from files. Faults throw InvalidArgument, with the cause alone.
#pragma once

#include "molweave/chem/parse.h"

namespace molweave::detail {

Molecule parse_xyz(std::string_view text, const MoleculeLimits& limits);

/// Whether all atoms, three or more, have one x, one y or one z, as those of a drawing do.
bool lies_flat(const Molecule& molecule);
[[noreturn]] void refuse_flat();

/// Refuses coordinates that are not finite, that overlap, or that are flat where no molecule is.
void check_geometry(const Molecule& molecule);

}  // namespace molweave::detail
