#include "molweave/layers/dmpnn.h"

#include "molweave/core/detail/fail.h"
#include "molweave/core/matmul.h"
#include "molweave/core/shaping.h"
#include "molweave/layers/detail/message_plan.h"

namespace molweave {
namespace {

// W_atom and W_output are the two halves of the paper's one matrix, and start out as it would.
ParameterId output_parameter(const Scope& scope, std::string_view name, const Shape& shape,
                             const DmpnnOptions& options) {
  return (scope / "output")
      .parameter(name, shape, fan_in_uniform(options.atom_features + options.width));
}

}  // namespace

Dmpnn::Dmpnn(const Scope& scope, const DmpnnOptions& options)
    : options_(options),
      input_(scope / "input",
             {.inputs = options.atom_features + (options.atom_messages ? 0 : options.bond_features),
              .outputs = options.width,
              .bias = options.bias}),
      message_(scope / "message",
               {.inputs = options.width, .outputs = options.width, .bias = false}),
      atom_weight_(
          output_parameter(scope, "atom_weight", {options.atom_features, options.width}, options)),
      output_weight_(output_parameter(scope, "weight", {options.width, options.width}, options)),
      output_bias_(output_parameter(scope, "bias", {options.width}, options)),
      dropout_(scope / "dropout", options.dropout) {
  if (options.depth < 1)
    detail::fail<InvalidArgument>("Dmpnn: depth is {}; expected at least 1", options.depth);
  if (options.atom_messages) {
    bond_message_.emplace(
        scope / "bond_message",
        LinearOptions{.inputs = options.bond_features, .outputs = options.width, .bias = false});
  }
  if (options.bias)
    message_bias_ =
        (scope / "message").parameter("bias", {options.width}, fan_in_uniform(options.width));
}

Tensor Dmpnn::operator()(const Context& context, const GraphBatch& graph) const {
  const auto sharing = dropout_.active(context) ? detail::Sharing::kNone : detail::Sharing::kEqual;
  const detail::MessagePlan plan = detail::plan_messages(
      graph, options_.depth, sharing, nullptr, {options_.undirected, options_.atom_messages});
  return gather((*this)(context, plan, 0), plan.atoms.rows);
}

// Each state is multiplied before it is summed, W sum(h) = sum(W h), so that one product serves
// every row that the state is sent to.
Tensor Dmpnn::operator()(const Context& context, const detail::MessagePlan& plan,
                         Index member) const {
  const Tensor& output_weight = context[output_weight_];
  const DType dtype = output_weight.dtype();
  const Tensor edges = cast(plan.edge_inputs, dtype);
  const Index split = options_.atom_features;
  const Tensor initial = input_(context, bond_message_ ? slice(edges, 1, 0, split) : edges);
  const Tensor biased = message_bias_ ? initial + context[*message_bias_] : initial;
  const Tensor bond_terms =
      bond_message_ ? (*bond_message_)(context, slice(edges, 1, split, edges.dim(1))) : Tensor();
  const auto activated_sum = [&](const std::vector<GatherTerm>& terms) {
    return options_.activation.finish(gather_sum(terms, options_.activation.fused()));
  };

  Tensor messages = zeros({0, output_weight.dim(0)}, dtype);
  for (Index step = 0; step < options_.depth; ++step) {
    const auto& [own, parents] = plan.edge_steps.at(step);
    Tensor states = activated_sum({{step == 0 ? initial : biased, own}, {messages, parents}});
    if (step > 0) states = dropout_(context, states, step);
    if (step + 1 == options_.depth) {
      messages = matmul(states, output_weight);
    } else {
      messages = message_(context, states);
      if (bond_message_) messages = messages + gather(bond_terms, own.source);
      if (options_.undirected) messages = 0.5 * messages;  // The plan adds both directions.
    }
    if (!plan.recalled.empty()) messages = plan.recalled[step]->complete(member, messages);
  }
  const Tensor atoms =
      linear(cast(plan.atom_inputs, dtype), context[atom_weight_], context[output_bias_]);
  const auto& [own, parents] = plan.atom_step;
  return dropout_(context, activated_sum({{atoms, own}, {messages, parents}}));
}

}  // namespace molweave
