// A layer of one's own, built from the primitives and trained in a loop of one's own.
// It learns to count hydroxyl groups on chains longer than any that it was trained on.
#include <molweave/molweave.h>

#include <iostream>

namespace mw = molweave;

namespace {

/// h'(v) = MLP(h(v) + the sum of its neighbours' h). Xu et al., 2019.
class Gin {
 public:
  Gin(const mw::Scope& scope, mw::Index inputs, mw::Index outputs)
      : update_(scope / "update", {.inputs = inputs, .hidden = {32}, .outputs = outputs}) {}

  /// [atoms, inputs] -> [atoms, outputs].
  mw::Tensor operator()(const mw::Context& context, const mw::Tensor& atoms,
                        const mw::GraphBatch& graph) const {
    const mw::Tensor messages = gather(atoms, graph.edge_source());
    return update_(context, atoms + segment_sum(messages, graph.edge_target()));
  }

 private:
  mw::Mlp update_;
};

struct Alcohols {
  mw::GraphBatch graph;
  mw::Tensor hydroxyls;  // [molecules, 1]
};

Alcohols alcohols(int shortest, int longest) {
  std::vector<std::string> smiles;
  std::vector<float> hydroxyls;
  for (int links = shortest; links <= longest; ++links) {
    for (int count = 0; count <= links; ++count) {
      smiles.emplace_back("C");
      for (int link = 0; link < links; ++link) smiles.back() += link < count ? "C(O)" : "COC";
      hydroxyls.push_back(static_cast<float>(count));
    }
  }
  return {mw::make_batch(mw::parse_molecules(smiles)),
          mw::tensor<float>(hydroxyls, {std::ssize(hydroxyls), 1})};
}

}  // namespace

int main() {
  mw::Parameters parameters;
  const Gin gin(mw::Scope(parameters, mw::RandomKey(0)) / "gin", mw::kAtomFeatures, 1);
  const auto loss = [&](const mw::Context& context, const Alcohols& data) {
    const mw::Tensor atoms = gin(context, data.graph.atom_features(), data.graph);
    return mean(squared_error(segment_sum(atoms, data.graph.atom_split()), data.hydroxyls));
  };

  const Alcohols training = alcohols(1, 6);
  mw::Adam adam;
  for (int step = 0; step < 2000; ++step) {
    mw::Tape tape;
    const mw::Context context(parameters, tape, mw::RandomKey(step));
    adam.step(parameters, tape.gradients(loss(context, training), context.parameters()), 0.003);
  }

  const double rmse = sqrt(loss(mw::Context(parameters), alcohols(7, 9))).item();
  std::cout << "RMSE on longer chains: " << rmse << "\n";
  return rmse < 0.1 ? 0 : 1;
}
