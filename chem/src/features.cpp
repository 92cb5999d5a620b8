#include "molweave/chem/features.h"

#include <array>
#include <numeric>

#include "feature_writer.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/numbering.h"

namespace molweave {
namespace {

using detail::FeatureWriter;

// A slot for each of `values`, and one for any other.
template <class Value, std::size_t kCount>
void one_of(Value value, const std::array<Value, kCount>& values, FeatureWriter& out) {
  out.one_hot(std::ranges::find(values, value) - values.begin(), kCount + 1);
}

void write_element(int element, FeatureSet features, FeatureWriter& out) {
  constexpr int kIodine = 53;
  if (features == FeatureSet::kOrganic)
    return one_of(element, std::array{1, 5, 6, 7, 8, 9, 14, 15, 16, 17, 35, kIodine}, out);
  if (features == FeatureSet::kChempropV1)
    return out.one_hot(element == 0 ? 100 : element - 1, 101);
  out.one_hot(element >= 1 && element <= 36 ? element - 1 : element == kIodine ? 36 : 37, 38);
}

void write_hybridization(Hybridization value, FeatureSet features, FeatureWriter& out) {
  using H = Hybridization;
  if (features == FeatureSet::kOrganic)
    return one_of(value, std::array{H::kS, H::kSp, H::kSp2, H::kSp3}, out);
  if (features == FeatureSet::kChempropV1)
    return one_of(value, std::array{H::kSp, H::kSp2, H::kSp3, H::kSp3d, H::kSp3d2}, out);
  out.one_hot(value, 8);
}

// RIGR leaves out all that differs between resonance forms.
void write_features(const Atom& atom, FeatureSet features, FeatureWriter out) {
  const bool whole = features != FeatureSet::kRigr;
  const int chirality = static_cast<int>(atom.chirality);
  write_element(atom.element, features, out);
  out.one_hot(atom.degree, 7);
  if (whole) one_of(int{atom.charge}, std::array{-1, -2, 1, 2, 0}, out);
  if (whole) out.one_hot(atom.chirality < Chirality::kClockwise ? chirality : chirality - 4, 5);
  out.one_hot(atom.hydrogens, 6);
  if (whole) write_hybridization(atom.hybridization, features, out);
  if (whole) out.flag(atom.aromatic);
  out.number(atom.mass * 0.01F);
}

void write_features(const Bond& bond, FeatureSet features, FeatureWriter out) {
  out.flag(false);  // "No bond", which only reactions have.
  if (features == FeatureSet::kRigr) return out.flag(bond.in_ring);
  for (const BondType type :
       {BondType::kSingle, BondType::kDouble, BondType::kTriple, BondType::kAromatic}) {
    out.flag(bond.type == type);
  }
  out.flag(bond.conjugated);
  out.flag(bond.in_ring);
  out.one_hot(bond.stereo, 7);
}

template <class... Fields>
std::uint64_t packed(Fields... fields) {
  std::uint64_t bits = 0;
  ((bits = bits << 8 | static_cast<std::uint8_t>(fields)), ...);
  return bits;
}

struct TypeHash {
  std::uint64_t operator()(const Atom& atom) const {
    return packed(atom.element, atom.charge, atom.chirality, atom.degree, atom.hydrogens,
                  atom.hybridization, atom.aromatic);
  }
  std::uint64_t operator()(const Bond& bond) const {
    return packed(bond.type, bond.stereo, bond.conjugated, bond.in_ring);
  }
};

template <class Type>
Tensor feature_table(const std::vector<Type>& types, FeatureSet features, Index width) {
  Tensor table = zeros({std::ssize(types), width});
  float* row = table.mutable_values<float>().data();
  for (const Type& type : types) {
    write_features(type, features, FeatureWriter(row));
    row += width;
  }
  return table;
}

GraphBatchParts parts_with_room(std::span<const Molecule> molecules, std::span<const Index> rows) {
  std::size_t atoms = 0;
  std::size_t bonds = 0;
  for (const Index row : rows) {
    if (row < 0 || row >= std::ssize(molecules)) {
      detail::fail<RangeError>("make_batch: row {} is outside [0, {})", row, molecules.size());
    }
    atoms += molecules[row].atoms.size();
    bonds += molecules[row].bonds.size();
  }
  GraphBatchParts parts;
  parts.atom_types.reserve(atoms);
  parts.bond_types.reserve(bonds);
  parts.bond_atoms.reserve(2 * bonds);
  return parts;
}

void add_geometry(const Molecule& molecule, Index row, GraphBatchParts& parts) {
  if (molecule.positions.size() != molecule.atoms.size()) {
    detail::fail<InvalidArgument>(
        "make_batch: molecule {} was not parsed for Representation::kGeometry", row);
  }
  for (const Atom& atom : molecule.atoms) parts.elements.push_back(atom.element);
  for (const Position& p : molecule.positions)
    parts.positions.insert(parts.positions.end(), p.begin(), p.end());
}

}  // namespace

Index atom_feature_count(FeatureSet features) {
  return features == FeatureSet::kChempropV1 ? 133
         : features == FeatureSet::kOrganic  ? 44
         : features == FeatureSet::kRigr     ? 52
                                             : kAtomFeatures;
}

Index bond_feature_count(FeatureSet features) {
  return features == FeatureSet::kRigr ? 2 : kBondFeatures;
}

GraphBatch make_batch(std::span<const Molecule> molecules, const BatchOptions& options) {
  std::vector<Index> rows(molecules.size());
  std::iota(rows.begin(), rows.end(), 0);
  return make_batch(molecules, rows, options);
}

GraphBatch make_batch(std::span<const Molecule> molecules, std::span<const Index> rows,
                      const BatchOptions& options) {
  GraphBatchParts parts = parts_with_room(molecules, rows);
  detail::Numbering<Atom, TypeHash> atom_types(64);
  detail::Numbering<Bond, TypeHash> bond_types(32);
  for (const Index row : rows) {
    const Molecule& molecule = molecules[row];
    const auto first_atom = static_cast<Id>(parts.atom_types.size());
    const auto atom_count = static_cast<Id>(molecule.atoms.size());
    parts.atom_counts.push_back(atom_count);
    if (options.representation == Representation::kGeometry) add_geometry(molecule, row, parts);
    for (const Atom& atom : molecule.atoms) parts.atom_types.push_back(atom_types.number(atom));
    for (Bond bond : molecule.bonds) {
      for (const Id atom : {std::exchange(bond.begin, 0), std::exchange(bond.end, 0)}) {
        if (atom < 0 || atom >= atom_count) {
          detail::fail<RangeError>("make_batch: molecule {} has {} atoms and a bond to atom {}",
                                   row, atom_count, atom);
        }
        parts.bond_atoms.push_back(first_atom + atom);
      }
      parts.bond_types.push_back(bond_types.number(bond));
    }
  }
  parts.atom_table =
      feature_table(atom_types.keys(), options.features, atom_feature_count(options.features));
  parts.bond_table =
      feature_table(bond_types.keys(), options.features, bond_feature_count(options.features));
  if (options.representation == Representation::kPairs) {
    detail::add_pairs(molecules, rows, options.max_pair_distance, parts);
  }
  return GraphBatch(std::move(parts));
}

}  // namespace molweave
