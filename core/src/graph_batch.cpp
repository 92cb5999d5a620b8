#include "molweave/core/graph_batch.h"

#include "checks.h"
#include "molweave/core/segment_ops.h"

namespace molweave {

using detail::fail;

namespace {

void check_table(std::string_view name, const Tensor& table) {
  detail::check_rank("GraphBatch", name, table, 2);
  if (table.dtype() != DType::kF32) {
    fail<InvalidArgument>("GraphBatch: {} is {}; expected f32", name, to_string(table.dtype()));
  }
}

Segments index_into(std::string_view name, std::vector<Id> ids, Index count) {
  try {
    return Segments::unsorted(std::move(ids), count);
  } catch (const RangeError& error) {
    fail<RangeError>("GraphBatch: {}: {}", name, error.what());
  }
}

}  // namespace

GraphBatch::GraphBatch(GraphBatchParts parts)
    : atom_table_(std::move(parts.atom_table)),
      bond_table_(std::move(parts.bond_table)),
      atom_split_(Segments::from_sizes(parts.atom_counts)) {
  check_table("atom_table", atom_table_);
  check_table("bond_table", bond_table_);
  if (std::ssize(parts.atom_types) != atom_count()) {
    fail<ShapeError>("GraphBatch: {} atom_types for {} atoms", parts.atom_types.size(),
                     atom_count());
  }
  if (parts.bond_atoms.size() != 2 * parts.bond_types.size()) {
    fail<ShapeError>("GraphBatch: {} bond_atoms for {} bond_types; expected two for each",
                     parts.bond_atoms.size(), parts.bond_types.size());
  }
  atom_type_ = index_into("atom_types", std::move(parts.atom_types), atom_table_.dim(0));
  edge_source_ = index_into("bond_atoms", std::move(parts.bond_atoms), atom_count());

  const std::span<const Id> source = edge_source_.ids();
  const std::span<const Id> molecule = atom_split_.ids();
  std::vector<Id> type(source.size());
  std::vector<Id> target(source.size());
  std::vector<Id> reverse(source.size());
  for (Id edge = 0; edge < std::ssize(source); ++edge) {
    type[edge] = parts.bond_types[edge / 2];
    reverse[edge] = edge ^ 1;
    target[edge] = source[edge ^ 1];
    if (molecule[source[edge]] != molecule[target[edge]]) {
      fail<RangeError>("GraphBatch: bond {} joins molecules {} and {}", edge / 2,
                       molecule[source[edge]], molecule[target[edge]]);
    }
  }
  edge_type_ = index_into("bond_types, by edge", std::move(type), bond_table_.dim(0));
  edge_target_ = Segments::unsorted(std::move(target), atom_count());
  reverse_edge_ = Segments::unsorted(std::move(reverse), edge_count());
  add_pairs(parts);
  add_geometry(parts);
}

void GraphBatch::add_pairs(GraphBatchParts& parts) {
  pair_table_ = std::move(parts.pair_table);
  check_table("pair_table", pair_table_);
  if (parts.pair_atoms.size() != 2 * parts.pair_types.size()) {
    fail<ShapeError>("GraphBatch: {} pair_atoms for {} pair_types; expected two for each",
                     parts.pair_atoms.size(), parts.pair_types.size());
  }
  if (pair_table_.shape() == Shape{0, 0} && parts.pair_types.empty()) return;
  pairs_ = AtomPairs(parts.pair_atoms, atom_count());
  pair_type_ = index_into("pair_types", std::move(parts.pair_types), pair_table_.dim(0));
  const std::span<const Id> molecule = atom_split_.ids();
  for (std::size_t i = 0; i < parts.pair_atoms.size(); i += 2) {
    if (molecule[parts.pair_atoms[i]] != molecule[parts.pair_atoms[i + 1]]) {
      fail<RangeError>("GraphBatch: pair {} joins two molecules", i / 2);
    }
  }
}

void GraphBatch::add_geometry(GraphBatchParts& parts) {
  const Index atoms = std::ssize(parts.elements);
  if ((atoms != 0 && atoms != atom_count()) || std::ssize(parts.positions) != 3 * atoms) {
    fail<ShapeError>("GraphBatch: {} elements and {} coordinates for {} atoms", atoms,
                     parts.positions.size(), atom_count());
  }
  elements_ = index_into("elements", std::move(parts.elements), kElements);
  positions_ = tensor<float>(parts.positions, {atoms, 3});
}

Tensor GraphBatch::pair_features() const { return gather(pair_table_, pair_type_); }

Tensor GraphBatch::atom_features() const { return gather(atom_table_, atom_type_); }

Tensor GraphBatch::edge_features() const { return gather(bond_table_, edge_type_); }

}  // namespace molweave
