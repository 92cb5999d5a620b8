// Adapters for the optimizers.
#include "molweave/train/optimizers.h"

#include "case.h"

namespace molweave::conformance {
namespace {

NamedTensors run_steps(const Arguments& in, Optimizer&& optimizer,
                       const std::vector<std::string>& state_names) {
  Parameters parameters;
  parameters.add("var", in["var"]);
  NamedTensors outputs;
  for (Index step = 0; step < in.integer("steps"); ++step) {
    const std::string number = std::to_string(step);
    Gradient gradient{in["grad_" + number]};
    if (in.inputs.contains("indices_" + number)) {
      const Tensor rows = cast(in["indices_" + number], DType::kI32);
      gradient.rows = Segments::unsorted({rows.values<Id>().begin(), rows.values<Id>().end()},
                                         in["var"].dim(0));
    }
    optimizer.sparse_step(parameters, {gradient}, in.reals.at("learning_rate"));
    outputs["var_" + number] = parameters[0];
  }
  for (std::size_t i = 0; i < state_names.size(); ++i)
    outputs[state_names[i]] = optimizer.state(0).at(i);
  return outputs;
}

NamedTensors adagrad(const Arguments& in) {
  return run_steps(in, Adagrad({in.reals.at("initial_accumulator_value")}), {"accumulator"});
}

NamedTensors adam(const Arguments& in) {
  return run_steps(
      in, Adam({in.reals.at("beta1"), in.reals.at("beta2"), in.reals.at("epsilon"), false}),
      {"m", "v"});
}

// use_iterative_root only chooses another way to the same root.
NamedTensors shampoo(const Arguments& in) {
  return run_steps(in,
                   Shampoo({.epsilon = in.reals.at("epsilon"),
                            .power = in.reals.at("alpha"),
                            .max_matrix_size = in.integer("max_matrix_size"),
                            .momentum_decay = in.reals.at("gbar_decay"),
                            .momentum_weight = in.reals.at("gbar_weight"),
                            .statistics_decay = in.reals.at("mat_gbar_decay"),
                            .statistics_weight = in.reals.at("mat_gbar_weight"),
                            .statistics_interval = in.integer("precond_update_interval"),
                            .root_interval = in.integer("svd_interval")}),
                   {});
}

}  // namespace

Adapters optimizer_adapters() {
  return {{"adagrad", adagrad},  {"adagrad_sparse", adagrad}, {"adam", adam},
          {"adam_sparse", adam}, {"shampoo", shampoo},        {"shampoo_sparse", shampoo}};
}

}  // namespace molweave::conformance
