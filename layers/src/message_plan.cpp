// Plans are made backward: molecules ask for atoms, atoms for the last step's messages, and each
// message that no cache supplies asks for its parents in the step before.
#include "molweave/layers/detail/message_plan.h"

#include "molweave/core/shaping.h"
#include "plan_rows.h"
#include "surroundings.h"

namespace molweave::detail {
namespace {

Links one_link_each(std::vector<Id> sources, Index source_count) {
  const Segments each = Segments::uniform(std::ssize(sources), 1);
  return {Segments::unsorted(std::move(sources), source_count), each};
}

// Where a row's parents arrive, and the one edge that is not among them.
struct Junction {
  Id atom;
  Id excluded_edge;
  bool both_directions = false;
};

// Links the messages that enter each item's junction to that item's place in `items`.
template <class JunctionOf>
Links link_parents(const GraphBatch& graph, std::span<const Id> items,
                   const JunctionOf& junction_of, Rows& messages) {
  std::vector<Id> sources;
  std::vector<Id> sizes;
  std::vector<Id> entering;
  sources.reserve(3 * items.size());
  sizes.reserve(items.size());
  for (const Id item : items) {
    const Junction junction = junction_of(item);
    list_entering_edges(graph, junction.atom, entering);
    std::erase(entering, junction.excluded_edge);
    for (std::size_t i = entering.size(); junction.both_directions && i-- > 0;)
      entering.push_back(entering[i] ^ 1);
    messages.append_in_order(entering, sources);
    sizes.push_back(static_cast<Id>(entering.size()));
  }
  return {Segments::unsorted(std::move(sources), messages.count()), Segments::from_sizes(sizes)};
}

// Plans the atoms' step, and returns the rows of the messages that it needs.
Rows plan_atoms(const GraphBatch& graph, const Surroundings& names, Sharing sharing,
                MessagePlan& plan) {
  Rows atoms(names.atom_states, sharing);
  plan.atoms = share_atoms(graph, atoms);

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
                          MessageCache* cache, Flow flow) {
  const Surroundings names = name_surroundings(graph, depth, flow);
  MessagePlan plan;
  plan.edge_steps.resize(depth);
  plan.recalled.resize(cache == nullptr ? 0 : depth);
  Rows messages = plan_atoms(graph, names, sharing, plan);

  const std::span<const Id> source = graph.edge_source().ids();
  const auto junction_of = [&](Id edge) {
    return Junction{source[edge], flow.with_reverse ? kNone : edge ^ 1, flow.undirected};
  };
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
