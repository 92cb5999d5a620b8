#include "molweave/layers/dmpnn.h"

#include "molweave/core/detail/fail.h"
#include "molweave/core/matmul.h"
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
    : depth_(options.depth),
      input_(scope / "input", {.inputs = options.atom_features + options.bond_features,
                               .outputs = options.width,
                               .bias = false}),
      message_(scope / "message",
               {.inputs = options.width, .outputs = options.width, .bias = false}),
      atom_weight_(
          output_parameter(scope, "atom_weight", {options.atom_features, options.width}, options)),
      output_weight_(output_parameter(scope, "weight", {options.width, options.width}, options)),
      output_bias_(output_parameter(scope, "bias", {options.width}, options)),
      dropout_(scope / "dropout", options.dropout) {
  if (depth_ < 1) detail::fail<InvalidArgument>("Dmpnn: depth is {}; expected at least 1", depth_);
}

Tensor Dmpnn::operator()(const Context& context, const GraphBatch& graph) const {
  const auto sharing = dropout_.active(context) ? detail::Sharing::kNone : detail::Sharing::kEqual;
  const detail::MessagePlan plan = detail::plan_messages(graph, depth_, sharing);
  return gather((*this)(context, plan, 0), plan.atoms.rows);
}

// Each state is multiplied before it is summed, W sum(h) = sum(W h), so that one product serves
// every row that the state is sent to.
Tensor Dmpnn::operator()(const Context& context, const detail::MessagePlan& plan,
                         Index member) const {
  const Tensor& output_weight = context[output_weight_];
  const DType dtype = output_weight.dtype();
  const Tensor initial = input_(context, cast(plan.edge_inputs, dtype));
  Tensor messages = zeros({0, output_weight.dim(0)}, dtype);
  for (Index step = 0; step < depth_; ++step) {
    const auto& [own, parents] = plan.edge_steps.at(step);
    Tensor states = gather_sum({{initial, own}, {messages, parents}}, Activation::kRelu);
    if (step > 0) states = dropout_(context, states, step);
    messages = step + 1 < depth_ ? message_(context, states) : matmul(states, output_weight);
    if (!plan.recalled.empty()) messages = plan.recalled[step]->complete(member, messages);
  }
  const Tensor atoms =
      linear(cast(plan.atom_inputs, dtype), context[atom_weight_], context[output_bias_]);
  const auto& [own, parents] = plan.atom_step;
  return dropout_(context, gather_sum({{atoms, own}, {messages, parents}}, Activation::kRelu));
}

}  // namespace molweave
