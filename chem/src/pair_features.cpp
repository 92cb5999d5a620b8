#include <cmath>
#include <numeric>

#include "feature_writer.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/numbering.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"

namespace molweave::detail {
namespace {

constexpr Id kUnreached = -1;
constexpr int kFarSlot = 8;  // Distances from this on are alike; the next slot is "not connected".
constexpr int kSmallestRing = 3;
constexpr int kRingSizes = 6;

struct PairType {
  int distance_slot = 0;
  bool same_ring = false;
  BondType bond = BondType::kOther;  // Also where there is none.
  bool conjugated = false;

  bool operator==(const PairType&) const = default;
  struct Hash {
    std::uint64_t operator()(const PairType& type) const {
      return type.distance_slot << 8 | static_cast<int>(type.bond) << 1 | (type.same_ring ? 1 : 0);
    }
  };
};
using PairTypes = Numbering<PairType, PairType::Hash>;

class PairFinder {
 public:
  explicit PairFinder(const Molecule& molecule)
      : bonds_at_(molecule.atoms.size()),
        rings_at_(molecule.atoms.size()),
        distance_(molecule.atoms.size(), kUnreached),
        types_(molecule.atoms.size()) {
    for (const Bond& bond : molecule.bonds) {
      for (const Id atom : {bond.begin, bond.end}) bonds_at_[atom].push_back(&bond);
    }
    for (const std::vector<Id>& ring : molecule.rings) {
      for (const Id atom : ring) rings_at_[atom].push_back(&ring);
    }
  }

  // Calls visit(partner, type) for the atom itself and all within reach.
  template <class Visit>
  void for_each_partner(Id atom, Index max_distance, const Visit& visit) {
    search(atom, max_distance);
    for (const Id other : reached_) {
      types_[other] = {distance_[other] == kUnreached ? kFarSlot + 1
                                                      : std::min(distance_[other], kFarSlot)};
    }
    for (const Bond* bond : bonds_at_[atom]) {
      types_[bond->begin + bond->end - atom] = {
          .distance_slot = 1, .bond = bond->type, .conjugated = bond->conjugated};
    }
    for (const std::vector<Id>* ring : rings_at_[atom]) {
      for (const Id other : *ring) types_[other].same_ring = true;
    }
    for (const Id other : reached_) {
      visit(other, types_[other]);
      distance_[other] = kUnreached;
    }
  }

 private:
  void search(Id atom, Index max_distance) {
    reached_ = {atom};
    distance_[atom] = 0;
    for (std::size_t i = 0; i < reached_.size(); ++i) {
      const Id from = reached_[i];
      if (max_distance > 0 && distance_[from] == max_distance) break;
      for (const Bond* bond : bonds_at_[from]) {
        const Id to = bond->begin + bond->end - from;
        if (distance_[to] != kUnreached) continue;
        distance_[to] = distance_[from] + 1;
        reached_.push_back(to);
      }
    }
    for (Id other = 0; max_distance == 0 && other < std::ssize(distance_); ++other) {
      if (distance_[other] == kUnreached) reached_.push_back(other);
    }
  }

  std::vector<std::vector<const Bond*>> bonds_at_;
  std::vector<std::vector<const std::vector<Id>*>> rings_at_;
  std::vector<Id> distance_;
  std::vector<PairType> types_;
  std::vector<Id> reached_;
};

Tensor pair_table(const PairTypes& types) {
  Tensor table = zeros({std::ssize(types.keys()), kPairFeatures});
  FeatureWriter out(table.mutable_values<float>().data());
  for (const PairType& type : types.keys()) {
    for (const BondType bond :
         {BondType::kSingle, BondType::kDouble, BondType::kTriple, BondType::kAromatic}) {
      out.flag(type.bond == bond);
    }
    out.flag(type.conjugated);
    out.flag(type.same_ring);
    out.one_hot(type.distance_slot, kFarSlot + 2);
  }
  return table;
}

// Gasteiger's method has no parameters for many elements, and one such atom spoils its whole
// fragment. Those charges are 0, and marked as unknown.
void write_atom_details(const Molecule& molecule, FeatureWriter& out) {
  constexpr float kLargestCharge = 10;
  std::vector<std::array<float, kRingSizes>> rings(molecule.atoms.size());
  for (const std::vector<Id>& ring : molecule.rings) {
    const Index slot = std::clamp<Index>(std::ssize(ring) - kSmallestRing, 0, kRingSizes - 1);
    for (const Id atom : ring) ++rings[atom][slot];
  }
  for (std::size_t atom = 0; atom < rings.size(); ++atom) {
    const bool known = std::abs(molecule.partial_charges[atom]) < kLargestCharge;
    out.number(known ? molecule.partial_charges[atom] : 0);
    out.flag(!known);
    for (const float count : rings[atom]) out.number(count);
  }
}

void check_details(const Molecule& molecule, Index row) {
  if (molecule.partial_charges.size() != molecule.atoms.size()) {
    fail<InvalidArgument>("make_batch: molecule {} was not parsed for Representation::kPairs", row);
  }
  for (const std::vector<Id>& ring : molecule.rings) {
    for (const Id atom : ring) {
      if (atom < 0 || atom >= std::ssize(molecule.atoms)) {
        fail<RangeError>("make_batch: molecule {} has a ring through atom {}, which it lacks", row,
                         atom);
      }
    }
  }
}

}  // namespace

void add_pairs(std::span<const Molecule> molecules, std::span<const Index> rows, Index max_distance,
               GraphBatchParts& parts) {
  if (max_distance < 0)
    fail<InvalidArgument>("make_batch: max_pair_distance is {}; expected 0 or more", max_distance);
  Tensor details = zeros({std::ssize(parts.atom_types), kPairedAtomFeatures - kAtomFeatures});
  FeatureWriter out(details.mutable_values<float>().data());
  PairTypes types(32);
  Id first = 0;
  for (const Index row : rows) {
    const Molecule& molecule = molecules[row];
    check_details(molecule, row);
    write_atom_details(molecule, out);
    PairFinder finder(molecule);
    for (Id atom = 0; atom < std::ssize(molecule.atoms); ++atom) {
      finder.for_each_partner(atom, max_distance, [&](Id partner, const PairType& type) {
        parts.pair_atoms.insert(parts.pair_atoms.end(), {first + atom, first + partner});
        parts.pair_types.push_back(types.number(type));
      });
    }
    first += static_cast<Id>(molecule.atoms.size());
  }
  parts.pair_table = pair_table(types);
  const Segments atom_types = Segments::unsorted(parts.atom_types, parts.atom_table.dim(0));
  parts.atom_table = concat({gather(parts.atom_table, atom_types), details}, 1);
  std::iota(parts.atom_types.begin(), parts.atom_types.end(), 0);
}

}  // namespace molweave::detail
