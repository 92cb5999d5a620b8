// GraphBatch: many molecular graphs as one graph with disconnected parts.
#pragma once

#include <vector>

#include "molweave/core/atom_pairs.h"
#include "molweave/core/segments.h"
#include "molweave/core/tensor.h"

namespace molweave {

/// What a network reads of a molecule.
enum class Representation : std::uint8_t {
  kBonds,     ///< Atoms and bonds.
  kPairs,     ///< Also features of pairs of atoms, and more features of each atom.
  kGeometry,  ///< Also elements and positions, with every hydrogen as an atom.
};

/// Atomic numbers, with 0 for an unknown atom, are below this.
inline constexpr Index kElements = 119;

/// Features are stored once for each type of atom or bond. Where every atom has features of its
/// own, give every atom a type of its own.
struct GraphBatchParts {
  std::vector<Id> atom_counts;  ///< [molecules]; atoms are numbered molecule by molecule.
  std::vector<Id> atom_types;   ///< [atoms]: rows of `atom_table`.
  std::vector<Id> bond_types;   ///< [bonds]: rows of `bond_table`.
  std::vector<Id> bond_atoms;   ///< [2 * bonds]: the two atoms of each bond.
  Tensor atom_table;            ///< [atom types, atom features], f32.
  Tensor bond_table;            ///< [bond types, bond features], f32.

  std::vector<Id> pair_atoms;         ///< Optional. [2 * pairs], as AtomPairs takes them.
  std::vector<Id> pair_types;         ///< [pairs]: rows of `pair_table`.
  Tensor pair_table = zeros({0, 0});  ///< [pair types, pair features], f32.

  std::vector<Id> elements;      ///< Optional. [atoms]: atomic numbers.
  std::vector<float> positions;  ///< [3 * atoms], if there are elements: x, y and z in Å.
};

/// Bond k gives the directed edges 2k and 2k + 1. Immutable and safe to share between threads.
class GraphBatch {
 public:
  /// Throws ShapeError or RangeError if the parts disagree, or if a bond or a pair joins two
  /// molecules.
  explicit GraphBatch(GraphBatchParts parts);

  Index molecule_count() const { return atom_split_.count(); }
  Index atom_count() const { return atom_split_.size(); }
  Index edge_count() const { return edge_source_.size(); }

  /// Atoms to their molecules.
  const Segments& atom_split() const { return atom_split_; }
  /// Edges to the atoms that they leave.
  const Segments& edge_source() const { return edge_source_; }
  /// Edges to the atoms that they enter.
  const Segments& edge_target() const { return edge_target_; }
  /// Edges to the edges that run the other way.
  const Segments& reverse_edge() const { return reverse_edge_; }

  /// [atoms, atom features].
  Tensor atom_features() const;
  /// [edges, bond features].
  Tensor edge_features() const;

  /// Atoms to rows of atom_table().
  const Segments& atom_type() const { return atom_type_; }
  const Tensor& atom_table() const { return atom_table_; }
  /// Edges to rows of bond_table().
  const Segments& edge_type() const { return edge_type_; }
  const Tensor& bond_table() const { return bond_table_; }

  /// Empty unless the batch was made with pairs.
  const AtomPairs& pairs() const { return pairs_; }
  /// [pairs, pair features].
  Tensor pair_features() const;

  /// Atoms to their atomic numbers. Like positions(), it has no rows in a batch without geometry.
  const Segments& elements() const { return elements_; }
  /// [atoms, 3], in Å.
  const Tensor& positions() const { return positions_; }

 private:
  void add_pairs(GraphBatchParts& parts);
  void add_geometry(GraphBatchParts& parts);

  Tensor atom_table_;
  Tensor bond_table_;
  Segments atom_split_;
  Segments atom_type_;
  Segments edge_type_;
  Segments edge_source_;
  Segments edge_target_;
  Segments reverse_edge_;
  AtomPairs pairs_;
  Segments pair_type_;
  Tensor pair_table_;
  Segments elements_;
  Tensor positions_;
};

}  // namespace molweave
