// A deep tensor neural network, composed from the public layers and trained in a loop of its own.
// From elements and coordinates alone, it learns the sum of the Gasteiger charges on a molecule's
// oxygen atoms, which depends on what each of them is bonded to.
#include <molweave/molweave.h>

#include <iostream>

namespace mw = molweave;

namespace {

constexpr mw::DistanceOptions kDistances{.gaussians = 32, .cutoff = 4};

class Dtnn {
 public:
  explicit Dtnn(const mw::Scope& scope)
      : embedding_(scope / "embedding", {.count = mw::kElements, .width = 32}),
        steps_{mw::DtnnStep(scope / "first", {}), mw::DtnnStep(scope / "second", {})},
        gather_(scope / "gather", {}) {}

  /// -> [molecules, 1].
  mw::Tensor operator()(const mw::Context& context, const mw::GraphBatch& graph) const {
    const mw::Neighbours near =
        find_neighbours(graph.positions(), graph.atom_split(), kDistances.cutoff);
    const mw::ExpandedDistances distances = expand_distances(near.distances, kDistances);
    mw::Tensor atoms = embedding_(context, graph.elements());
    for (const mw::DtnnStep& step : steps_) atoms = step(context, atoms, near, distances);
    return 0.1 * gather_(context, atoms, graph.atom_split());
  }

 private:
  mw::Embedding embedding_;
  std::array<mw::DtnnStep, 2> steps_;
  mw::DtnnGather gather_;
};

// Every chain of three of these links: 216 alcohols, ethers, ketones, esters, amines and amides.
std::vector<std::string> chains() {
  const std::array<std::string, 6> links = {"C", "C(O)", "OC", "C(=O)", "NC", "C(F)"};
  std::vector<std::string> smiles;
  for (const std::string& a : links) {
    for (const std::string& b : links) {
      for (const std::string& c : links) smiles.emplace_back("CC").append(a).append(b).append(c);
    }
  }
  return smiles;
}

mw::Tensor charge_on_oxygen(const std::vector<std::string>& smiles) {
  std::vector<float> totals;
  for (const mw::Molecule& molecule :
       mw::parse_molecules(smiles, {.representation = mw::Representation::kPairs})) {
    float& total = totals.emplace_back();
    for (std::size_t atom = 0; atom < molecule.atoms.size(); ++atom) {
      if (molecule.atoms[atom].element == 8) total += molecule.partial_charges[atom];
    }
  }
  return mw::tensor<float>(totals, {std::ssize(totals), 1});
}

}  // namespace

int main() {
  const std::vector<std::string> smiles = chains();
  const std::vector<mw::Molecule> conformers =
      mw::parse_molecules(smiles, {.representation = mw::Representation::kGeometry});
  const mw::Tensor labels = charge_on_oxygen(smiles);
  const mw::Split split =
      split_molecules(std::vector<std::string_view>(smiles.begin(), smiles.end()),
                      {.validation = 0, .test = 0.2}, mw::RandomKey());

  mw::Parameters parameters;
  const Dtnn network(mw::Scope(parameters, mw::RandomKey(0)));
  const auto error = [&](const mw::Context& context, std::span<const mw::Index> rows) {
    const mw::GraphBatch graph = make_batch(conformers, rows, {mw::Representation::kGeometry});
    return mean(absolute_error(network(context, graph), gather(labels, mw::tensor(rows))));
  };

  constexpr int kSteps = 1000;
  mw::Adam adam;
  for (int step = 0; step < kSteps; ++step) {
    const mw::RandomKey key(step);
    std::vector<mw::Index> rows(16);
    for (mw::Index i = 0; i < std::ssize(rows); ++i)
      rows[i] = split.train[key.below(std::ssize(split.train), i)];
    mw::Tape tape;
    const mw::Context context(parameters, tape, key);
    adam.step(parameters, tape.gradients(error(context, rows), context.parameters()),
              0.002 * (kSteps - step) / kSteps);
  }

  const double mae = error(mw::Context(parameters), split.test).item();
  std::cout << "test MAE " << mae << " e; an oxygen atom carries 0.25 to 0.47 e\n";
  return mae < 0.02 ? 0 : 1;
}
