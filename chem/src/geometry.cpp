#include "geometry.h"

#include <algorithm>
#include <cmath>

#include "molweave/core/detail/fail.h"
#include "molweave/core/neighbours.h"

namespace molweave::detail {
namespace {

constexpr double kOverlap = 0.3;            // In Å. The shortest bond, H-H, is 0.74.
constexpr double kLongestBond = 1.7;        // Among C, N and O.
constexpr double kLongestToHydrogen = 1.3;  // From them. Drawings make all bonds about 1.5.
constexpr float kFarthest = 1e4;            // Past it, f32 cannot hold a thousandth of an Å.

bool is_organic(const Atom& atom) {
  return atom.element == 1 || (atom.element >= 6 && atom.element <= 8);
}

// Benzene is truly flat, so a drawing is told by what cannot be: a carbon with four neighbours in
// one plane, or a hydrogen as far from its carbon as the other carbons are.
bool is_drawing(const Molecule& molecule, const Neighbours& near) {
  std::vector<int> neighbours(molecule.atoms.size());
  std::vector<float> to_holder(molecule.atoms.size(), HUGE_VALF);
  const auto is_light = [&](Id atom) { return is_organic(molecule.atoms[atom]); };
  for (Index link = 0; link < near.atom.size(); ++link) {
    const Id atom = near.atom.ids()[link];
    ++neighbours[atom];
    if (!is_light(near.neighbour.ids()[link])) to_holder[atom] = 0;
    to_holder[atom] =
        std::min(to_holder[atom], near.distances.values<float>()[near.pair.ids()[link]]);
  }
  for (std::size_t atom = 0; atom < neighbours.size(); ++atom) {
    const int element = molecule.atoms[atom].element;
    if (element == 6 && neighbours[atom] >= 4) return true;
    if (element == 1 && neighbours[atom] > 0 && to_holder[atom] > kLongestToHydrogen) return true;
  }
  return false;
}

}  // namespace

bool lies_flat(const Molecule& molecule) {
  const std::vector<Position>& positions = molecule.positions;
  const auto is_level = [&](std::size_t axis) {
    return std::ranges::all_of(
        positions, [&](const Position& p) { return p[axis] == positions.front()[axis]; });
  };
  return positions.size() >= 3 && (is_level(0) || is_level(1) || is_level(2));
}

void refuse_flat() {
  throw InvalidArgument(
      "the coordinates are flat, as in a drawing; give 3D coordinates, or SMILES to have them "
      "made");
}

void check_geometry(const Molecule& molecule) {
  const Index count = std::ssize(molecule.positions);
  std::vector<float> coordinates;
  for (Index atom = 0; atom < count; ++atom) {
    if (molecule.atoms[atom].element == 0)
      fail<InvalidArgument>("atom {} is of no element", atom + 1);
    for (const float x : molecule.positions[atom]) {
      if (!std::isfinite(x))
        fail<InvalidArgument>("atom {} has a coordinate that is not finite", atom + 1);
      if (std::abs(x) > kFarthest) {
        fail<InvalidArgument>("atom {} has the coordinate {}, past {} Å", atom + 1, x, kFarthest);
      }
      coordinates.push_back(x);
    }
  }
  const Neighbours near = find_neighbours(view<float>(coordinates, {count, 3}),
                                          Segments::uniform(1, count), kLongestBond);
  const bool has_hydrogen = std::ranges::count(molecule.atoms, 1, &Atom::element) > 0;
  if (near.atom.size() == 0 && count > 2 && has_hydrogen &&
      std::ranges::all_of(molecule.atoms, is_organic)) {
    throw InvalidArgument(
        "no two atoms are near enough for a bond; coordinates must be in Å, not bohr");
  }
  if (lies_flat(molecule) && is_drawing(molecule, near)) refuse_flat();
  for (Index link = 0; link < near.atom.size(); ++link) {
    if (near.distances.values<float>()[near.pair.ids()[link]] >= kOverlap) continue;
    fail<InvalidArgument>("atoms {} and {} overlap; coordinates must be in Å",
                          near.atom.ids()[link] + 1, near.neighbour.ids()[link] + 1);
  }
}

}  // namespace molweave::detail
