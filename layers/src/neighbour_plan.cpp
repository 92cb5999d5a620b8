#include "molweave/layers/detail/neighbour_plan.h"

#include <cmath>

#include "plan_rows.h"
#include "surroundings.h"

namespace molweave::detail {
namespace {

NeighbourPlan::Step link_step(const GraphBatch& graph, std::span<const Id> atoms, Rows& before) {
  const std::span<const Id> source = graph.edge_source().ids();
  const std::span<const Id> offsets = graph.edge_target().offsets();
  const auto links_of = [&](Id atom) { return 1.0 + offsets[atom + 1] - offsets[atom]; };
  std::vector<Id> rows;
  std::vector<Id> sizes;
  std::vector<double> weights;
  std::vector<Id> neighbours;
  for (const Id atom : atoms) {
    list_entering_edges(graph, atom, neighbours);
    for (Id& edge : neighbours) edge = source[edge];
    rows.push_back(before.row_of(atom));
    before.append_in_order(neighbours, rows);
    sizes.push_back(static_cast<Id>(neighbours.size() + 1));
    weights.push_back(1 / links_of(atom));
    for (const Id other : neighbours)
      weights.push_back(1 / std::sqrt(links_of(atom) * links_of(other)));
  }
  return {{Segments::unsorted(std::move(rows), before.count()), Segments::from_sizes(sizes)},
          tensor<double>(weights, {std::ssize(weights), 1})};
}

}  // namespace

NeighbourPlan plan_neighbours(const GraphBatch& graph, Index depth, Sharing sharing) {
  const std::vector<std::vector<ContentKey>> names = name_neighbourhoods(graph, depth);
  Rows rows(names.back(), sharing);
  NeighbourPlan plan{.steps = std::vector<NeighbourPlan::Step>(depth),
                     .atoms = share_atoms(graph, rows)};
  for (Index step = depth - 1; step >= 0; --step) {
    Rows before(names[step], sharing);
    plan.steps[step] = link_step(graph, rows.items(), before);
    rows = std::move(before);
  }
  plan.atom_inputs = picked_rows(graph.atom_table(), rows.pick(graph.atom_type().ids()));
  return plan;
}

}  // namespace molweave::detail
