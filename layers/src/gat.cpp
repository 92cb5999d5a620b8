#include "molweave/layers/gat.h"

#include "molweave/core/detail/fail.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"
#include "molweave/layers/nonlinearity.h"
#include "plan_rows.h"

namespace molweave {
namespace {

// A link from each atom to itself and one for each edge, sorted by the atom that they enter.
struct AttendedLinks {
  Segments source;
  Segments target;
  Segments type;  // Rows of the bond table; one past them for an atom's link to itself.
};

AttendedLinks attended_links(const GraphBatch& graph) {
  const auto own_type = static_cast<Id>(graph.bond_table().dim(0));
  const std::span<const Id> edge_source = graph.edge_source().ids();
  const std::span<const Id> edge_type = graph.edge_type().ids();
  std::vector<Id> sources;
  std::vector<Id> types;
  std::vector<Id> sizes;
  std::vector<Id> edges;
  for (Id atom = 0; atom < graph.atom_count(); ++atom) {
    detail::list_entering_edges(graph, atom, edges);
    sources.push_back(atom);
    types.push_back(own_type);
    for (const Id edge : edges) {
      sources.push_back(edge_source[edge]);
      types.push_back(edge_type[edge]);
    }
    sizes.push_back(static_cast<Id>(edges.size() + 1));
  }
  return {Segments::unsorted(std::move(sources), graph.atom_count()), Segments::from_sizes(sizes),
          Segments::unsorted(std::move(types), own_type + 1)};
}

constexpr Nonlinearity kLeakyRelu{.negative_slope = 0.2};

}  // namespace

Gat::Gat(const Scope& scope, const GatOptions& options)
    : heads_(options.heads), dropout_(scope / "dropout", options.dropout) {
  const Index width = options.width;
  if (options.depth < 1 || heads_ < 1 || width % heads_ != 0) {
    detail::fail<InvalidArgument>(
        "Gat: depth {} must be at least 1, and {} heads must divide the width, {}", options.depth,
        heads_, width);
  }
  const Initializer attention = fan_in_uniform(width / heads_);
  for (Index number = 0; number < options.depth; ++number) {
    const Scope own = scope / std::to_string(number);
    const Index inputs = number == 0 ? options.atom_features : width;
    steps_.push_back(
        {Linear(
             own / "message",
             {.inputs = inputs, .outputs = width, .bias = false, .initializer = glorot_uniform()}),
         own.parameter("source_attention", {1, width}, attention),
         own.parameter("target_attention", {1, width}, attention),
         Linear(own / "bond_attention",
                {.inputs = options.bond_features, .outputs = heads_, .bias = false}),
         own.parameter("bias", {width}, constant(0))});
  }
}

Tensor Gat::operator()(const Context& context, const GraphBatch& graph) const {
  const DType dtype = context[steps_.front().bias].dtype();
  const AttendedLinks links = attended_links(graph);
  const Segments each_link = Segments::uniform(links.source.size(), 1);
  const Segments each_atom = Segments::uniform(graph.atom_count(), 1);
  const Segments only_row = Segments::uniform(1, graph.atom_count());
  const Tensor& bonds = graph.bond_table();
  const Tensor link_features = cast(concat({bonds, zeros({1, bonds.dim(1)})}, 0), dtype);

  Tensor states = cast(graph.atom_table(), dtype);
  for (Index number = 0; number < std::ssize(steps_); ++number) {
    const Step& step = steps_[number];
    Tensor messages = step.message(context, states);
    if (number == 0) messages = gather(messages, graph.atom_type());
    const auto score = [&](ParameterId attention) {
      return gather_dot_sum({messages, each_atom}, {context[attention], only_row}, each_atom,
                            heads_);
    };
    const Tensor scores =
        gather_sum({{score(step.source_attention), {links.source, each_link}},
                    {score(step.target_attention), {links.target, each_link}},
                    {step.bond_attention(context, link_features), {links.type, each_link}}});
    const Tensor weights = segment_softmax(kLeakyRelu(scores), links.target);
    const Tensor sums =
        gather_product_sum({messages, links.source}, {weights, each_link}, links.target);
    states = dropout_(context, relu(sums + context[step.bias]), number);
  }
  return states;
}

}  // namespace molweave
