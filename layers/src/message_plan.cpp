// Plans are made backward: molecules ask for atoms, atoms for the last step's messages, and each
// message that no cache supplies asks for its parents in the step before.
#include "molweave/layers/detail/message_plan.h"

#include <numeric>

#include "molweave/core/detail/numbering.h"
#include "molweave/core/shaping.h"
#include "surroundings.h"

namespace molweave::detail {
namespace {

constexpr Id kNone = -1;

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

std::vector<Id> rows_of(std::span<const Id> items, Rows& rows) {
  std::vector<Id> result(items.size());
  std::ranges::transform(items, result.begin(), [&](Id item) { return rows.row_of(item); });
  return result;
}

Links one_link_each(std::vector<Id> sources, Index source_count) {
  const Segments each = Segments::uniform(std::ssize(sources), 1);
  return {Segments::unsorted(std::move(sources), source_count), each};
}

Tensor picked_rows(const Tensor& table, std::vector<Id> rows) {
  return gather(table, Segments::unsorted(std::move(rows), table.dim(0)));
}

// Where a row's parents arrive, and the one edge that is not among them.
struct Junction {
  Id atom;
  Id excluded_edge;
};

// Links the messages that enter each item's junction to that item's place in `items`.
template <class JunctionOf>
Links link_parents(const GraphBatch& graph, std::span<const Id> items,
                   const JunctionOf& junction_of, Rows& messages) {
  const std::span<const Id> offsets = graph.edge_target().offsets();
  const std::span<const Id> order = graph.edge_target().order();
  std::vector<Id> sources;
  std::vector<Id> sizes;
  std::vector<Id> entering;
  sources.reserve(3 * items.size());
  sizes.reserve(items.size());
  for (const Id item : items) {
    const Junction junction = junction_of(item);
    entering.clear();
    for (Id i = offsets[junction.atom]; i < offsets[junction.atom + 1]; ++i) {
      const Id edge = order.empty() ? i : order[i];
      if (edge != junction.excluded_edge) entering.push_back(edge);
    }
    messages.append_in_order(entering, sources);
    sizes.push_back(static_cast<Id>(entering.size()));
  }
  return {Segments::unsorted(std::move(sources), messages.count()), Segments::from_sizes(sizes)};
}

// Plans the atoms' step, and returns the rows of the messages that it needs.
Rows plan_atoms(const GraphBatch& graph, const Surroundings& names, Sharing sharing,
                MessagePlan& plan) {
  std::vector<Id> every_atom(graph.atom_count());
  std::iota(every_atom.begin(), every_atom.end(), 0);
  Rows atoms(names.atom_states, sharing);
  std::vector<Id> atom_rows = rows_of(every_atom, atoms);
  plan.atom_rows = Segments::unsorted(std::move(atom_rows), atoms.count());

  const std::span<const Id> starts = graph.atom_split().offsets();
  std::vector<Id> by_molecule;
  by_molecule.reserve(every_atom.size());
  for (Index molecule = 0; molecule < graph.molecule_count(); ++molecule) {
    const Id size = starts[molecule + 1] - starts[molecule];
    atoms.append_in_order(std::span(every_atom).subspan(starts[molecule], size), by_molecule);
  }
  plan.molecules = {Segments::unsorted(std::move(by_molecule), atoms.count()), graph.atom_split()};

  Rows kinds(names.atom_kinds, sharing);
  std::vector<Id> own = rows_of(atoms.items(), kinds);
  plan.atom_step.own = one_link_each(std::move(own), kinds.count());
  plan.atom_inputs = picked_rows(graph.atom_table(), kinds.pick(graph.atom_type().ids()));

  Rows messages(names.edge_states.back(), sharing);
  const auto junction_of = [](Id atom) { return Junction{atom, kNone}; };
  plan.atom_step.parents = link_parents(graph, atoms.items(), junction_of, messages);
  return messages;
}

// The edges whose messages must be computed at `step`.
std::vector<Id> edges_to_compute(const Rows& messages, MessageCache* cache, Index step,
                                 MessagePlan& plan) {
  if (cache == nullptr) return {messages.items().begin(), messages.items().end()};
  plan.recalled[step] = std::make_unique<RecalledMessages>(*cache, messages.keys());
  std::vector<Id> edges;
  for (const Id row : plan.recalled[step]->missing()) edges.push_back(messages.items()[row]);
  return edges;
}

Tensor edge_inputs(const GraphBatch& graph, const Rows& kinds) {
  std::vector<Id> atom_types = kinds.pick(graph.edge_source().ids());
  for (Id& atom : atom_types) atom = graph.atom_type().ids()[atom];
  return concat({picked_rows(graph.atom_table(), std::move(atom_types)),
                 picked_rows(graph.bond_table(), kinds.pick(graph.edge_type().ids()))},
                1);
}

}  // namespace

MessagePlan plan_messages(const GraphBatch& graph, Index depth, Sharing sharing,
                          MessageCache* cache) {
  const Surroundings names = name_surroundings(graph, depth);
  MessagePlan plan;
  plan.edge_steps.resize(depth);
  plan.recalled.resize(cache == nullptr ? 0 : depth);
  Rows messages = plan_atoms(graph, names, sharing, plan);

  const std::span<const Id> source = graph.edge_source().ids();
  const auto junction_of = [&](Id edge) { return Junction{source[edge], edge ^ 1}; };
  Rows kinds(names.edge_kinds, sharing);
  std::vector<std::vector<Id>> own(depth);
  for (Index step = depth - 1; step >= 0; --step) {
    const std::vector<Id> edges = edges_to_compute(messages, cache, step, plan);
    own[step] = rows_of(edges, kinds);
    if (step > 0) {
      messages = Rows(names.edge_states[step - 1], sharing);
      plan.edge_steps[step].parents = link_parents(graph, edges, junction_of, messages);
    } else {
      plan.edge_steps[step].parents = {Segments(), Segments::uniform(std::ssize(edges), 0)};
    }
  }
  for (Index step = 0; step < depth; ++step) {
    plan.edge_steps[step].own = one_link_each(std::move(own[step]), kinds.count());
  }
  plan.edge_inputs = edge_inputs(graph, kinds);
  return plan;
}

}  // namespace molweave::detail
