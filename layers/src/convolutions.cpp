#include "molweave/layers/convolutions.h"

#include "molweave/core/detail/fail.h"
#include "molweave/layers/detail/neighbour_plan.h"

namespace molweave {

GraphConvolutions::GraphConvolutions(const Scope& scope, const GraphConvolutionsOptions& options)
    : dropout_(scope / "dropout", options.dropout) {
  const Index width = options.width;
  if (options.depth < 1) {
    detail::fail<InvalidArgument>("GraphConvolutions: depth is {}; expected at least 1",
                                  options.depth);
  }
  for (Index number = 0; number < options.depth; ++number) {
    const Scope own = scope / std::to_string(number);
    const Index inputs = number == 0 ? options.atom_features : width;
    Step step{
        .message = Linear(
            own / "message",
            {.inputs = inputs, .outputs = width, .bias = false, .initializer = glorot_uniform()}),
        .bias = own.parameter("bias", {width}, constant(0))};
    if (options.kind == Convolution::kGin) {
      step.update.emplace(
          own / "update",
          LinearOptions{.inputs = width, .outputs = width, .activation = Activation::kRelu});
    }
    steps_.push_back(step);
  }
}

Tensor GraphConvolutions::operator()(const Context& context, const GraphBatch& graph) const {
  const auto sharing = dropout_.active(context) ? detail::Sharing::kNone : detail::Sharing::kEqual;
  const detail::NeighbourPlan plan = detail::plan_neighbours(graph, std::ssize(steps_), sharing);
  return gather((*this)(context, plan), plan.atoms.rows);
}

// States are multiplied before they are summed, while there are fewer distinct ones.
Tensor GraphConvolutions::operator()(const Context& context,
                                     const detail::NeighbourPlan& plan) const {
  const DType dtype = context[steps_.front().bias].dtype();
  Tensor states = cast(plan.atom_inputs, dtype);
  for (Index number = 0; number < std::ssize(steps_); ++number) {
    const auto& [message, bias, update] = steps_[number];
    const auto& [links, weights] = plan.steps.at(number);
    const Tensor messages = message(context, states);
    const Tensor sums =
        update ? gather_sum({{messages, links}})
               : gather_product_sum({messages, links.source},
                                    {cast(weights, dtype), Segments::uniform(weights.dim(0), 1)},
                                    links.target);
    states = relu(sums + context[bias]);
    states = dropout_(context, update ? (*update)(context, states) : states, number);
  }
  return states;
}

}  // namespace molweave
