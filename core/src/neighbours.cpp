// Space is cut into cubes as wide as the cutoff, so an atom's neighbours lie in 27 of them.
#include "molweave/core/neighbours.h"

#include <array>
#include <cmath>

#include "checks.h"
#include "molweave/core/detail/numbering.h"
#include "molweave/core/tape.h"

namespace molweave {
namespace {

using Cell = std::array<Id, 4>;  // x, y, z and the molecule.

struct CellHash {
  std::uint64_t operator()(const Cell& cell) const {
    std::uint64_t hash = 0;
    for (const Id part : cell) hash = hash * 1'000'003 + static_cast<std::uint32_t>(part);
    return hash;
  }
};

class Grid {
 public:
  Grid(std::span<const double> positions, std::span<const Id> molecules, double width) {
    constexpr double kFarthest = 1e9;  // Cells past it merge, which costs time and no neighbour.
    std::vector<Id> cell_of(molecules.size());
    for (std::size_t atom = 0; atom < molecules.size(); ++atom) {
      Cell cell = {0, 0, 0, molecules[atom]};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const double x = positions[3 * atom + axis];
        if (!std::isfinite(x)) {
          detail::fail<InvalidArgument>("find_neighbours: atom {} has the coordinate {}", atom, x);
        }
        cell[axis] = static_cast<Id>(std::clamp(std::floor(x / width), -kFarthest, kFarthest));
      }
      cell_of[atom] = cells_.number(cell);
    }
    atoms_ = Segments::unsorted(std::move(cell_of), std::ssize(cells_.keys()));
  }

  // Calls visit(a, b) once for every two atoms in one cell or in cells that touch.
  template <class Visit>
  void for_each_candidate(const Visit& visit) const {
    constexpr int kOwnCell = 13;  // The 13 cells before it are those that find this one.
    const std::span<const Id> offsets = atoms_.offsets();
    const std::span<const Id> order = atoms_.order();
    const auto atom_at = [&](Id place) { return order.empty() ? place : order[place]; };
    for (Id own = 0; own < atoms_.count(); ++own) {
      const auto [x, y, z, molecule] = cells_.keys()[own];
      for (int step = kOwnCell; step < 27; ++step) {
        const std::optional<Id> other =
            cells_.find({x + step / 9 - 1, y + step / 3 % 3 - 1, z + step % 3 - 1, molecule});
        for (Id i = offsets[own]; other && i < offsets[own + 1]; ++i) {
          for (Id j = other == own ? i + 1 : offsets[*other]; j < offsets[*other + 1]; ++j) {
            visit(atom_at(i), atom_at(j));
          }
        }
      }
    }
  }

 private:
  detail::Numbering<Cell, CellHash> cells_;
  Segments atoms_;
};

}  // namespace

Neighbours find_neighbours(const Tensor& positions, const Segments& atom_split, double cutoff) {
  detail::check_float("find_neighbours", positions);
  detail::check_shape("find_neighbours", "positions", positions, {atom_split.size(), 3});
  if (!(cutoff > 0)) {
    detail::fail<InvalidArgument>("find_neighbours: the cutoff is {}; expected over 0", cutoff);
  }
  const Tensor precise = cast(stop_gradient(positions), DType::kF64);
  const std::span<const double> xyz = precise.values<double>();
  std::vector<Id> atoms;
  std::vector<double> distances;
  Grid(xyz, atom_split.ids(), cutoff).for_each_candidate([&](Id a, Id b) {
    double square = 0;
    for (Index axis = 0; axis < 3; ++axis) {
      const double difference = xyz[Index{3} * a + axis] - xyz[Index{3} * b + axis];
      square += difference * difference;
    }
    if (square >= cutoff * cutoff) return;
    atoms.push_back(a);
    atoms.push_back(b);
    distances.push_back(std::sqrt(square));
  });
  std::vector<Id> senders(atoms.size());
  for (std::size_t link = 0; link < atoms.size(); ++link) senders[link] = atoms[link ^ 1];
  return {.atom = Segments::unsorted(std::move(atoms), atom_split.size()),
          .neighbour = Segments::unsorted(std::move(senders), atom_split.size()),
          .pair = Segments::uniform(std::ssize(distances), 2),
          .distances = cast(tensor<double>(distances), positions.dtype())};
}

}  // namespace molweave
