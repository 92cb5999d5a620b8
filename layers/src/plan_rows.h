// What every plan of shared messages is built from.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "molweave/core/detail/numbering.h"
#include "molweave/layers/detail/content_key.h"
#include "molweave/layers/detail/sharing.h"

namespace molweave::detail {

inline constexpr Id kNone = -1;

// Gives rows to the items (edges or atoms) that are asked for, in the order of asking.
class Rows {
 public:
  Rows(std::span<const ContentKey> keys, Sharing sharing)
      : keys_(keys), sharing_(sharing), row_of_(keys.size(), kNone), distinct_(std::ssize(keys)) {
    items_.reserve(keys.size());
  }

  Id row_of(Id item) {
    Id& row = row_of_[item];
    if (row != kNone) return row;
    row = sharing_ == Sharing::kEqual ? distinct_.number(keys_[item]) : count();
    if (row == count()) items_.push_back(item);
    return row;
  }

  // Appends the rows of `items`, in the order of their keys.
  void append_in_order(std::span<Id> items, std::vector<Id>& rows) {
    std::ranges::sort(items, [&](Id a, Id b) { return keys_[a] < keys_[b]; });
    for (const Id item : items) rows.push_back(row_of(item));
  }

  Id count() const { return static_cast<Id>(items_.size()); }
  // For each row, an item that it stands for.
  std::span<const Id> items() const { return items_; }

  // For each row, its items' entry in `by_item`.
  template <class T>
  std::vector<T> pick(std::span<const T> by_item) const {
    std::vector<T> picked(items_.size());
    std::ranges::transform(items_, picked.begin(), [&](Id item) { return by_item[item]; });
    return picked;
  }

  std::vector<ContentKey> keys() const { return pick(keys_); }

 private:
  std::span<const ContentKey> keys_;
  Sharing sharing_;
  std::vector<Id> row_of_;
  std::vector<Id> items_;
  Numbering<ContentKey, ContentKey::Hash> distinct_;
};

inline std::vector<Id> rows_of(std::span<const Id> items, Rows& rows) {
  std::vector<Id> result(items.size());
  std::ranges::transform(items, result.begin(), [&](Id item) { return rows.row_of(item); });
  return result;
}

inline Tensor picked_rows(const Tensor& table, std::vector<Id> rows) {
  return gather(table, Segments::unsorted(std::move(rows), table.dim(0)));
}

inline void list_entering_edges(const GraphBatch& graph, Id atom, std::vector<Id>& edges) {
  const std::span<const Id> offsets = graph.edge_target().offsets();
  const std::span<const Id> order = graph.edge_target().order();
  edges.clear();
  for (Id i = offsets[atom]; i < offsets[atom + 1]; ++i)
    edges.push_back(order.empty() ? i : order[i]);
}

// Gives every atom of the batch its row.
inline SharedAtoms share_atoms(const GraphBatch& graph, Rows& atoms) {
  std::vector<Id> every_atom(graph.atom_count());
  std::iota(every_atom.begin(), every_atom.end(), 0);
  std::vector<Id> rows = rows_of(every_atom, atoms);
  const std::span<const Id> starts = graph.atom_split().offsets();
  std::vector<Id> by_molecule;
  by_molecule.reserve(every_atom.size());
  for (Index molecule = 0; molecule < graph.molecule_count(); ++molecule) {
    const Id size = starts[molecule + 1] - starts[molecule];
    atoms.append_in_order(std::span(every_atom).subspan(starts[molecule], size), by_molecule);
  }
  return {Segments::unsorted(std::move(rows), atoms.count()),
          {Segments::unsorted(std::move(by_molecule), atoms.count()), graph.atom_split()}};
}

}  // namespace molweave::detail
