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
}

Tensor GraphBatch::atom_features() const { return gather(atom_table_, atom_type_); }

Tensor GraphBatch::edge_features() const { return gather(bond_table_, edge_type_); }

}  // namespace molweave
