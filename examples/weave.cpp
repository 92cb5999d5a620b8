// weave TRAIN.csv TEST.csv [EPOCHS]: a Weave network, composed from the public layers and trained
// in a loop of its own. Rows end in "SMILES,value", as in the tables that scripts/demo writes.
#include <molweave/molweave.h>

#include <fstream>
#include <iostream>

namespace mw = molweave;

namespace {

constexpr mw::BatchOptions kNearPairs{mw::Representation::kPairs, /*max_pair_distance=*/3};

class WeaveNetwork {
 public:
  explicit WeaveNetwork(const mw::Scope& scope)
      : first_(scope / "first",
               {.atom_inputs = mw::kPairedAtomFeatures, .pair_inputs = mw::kPairFeatures}),
        second_(scope / "second", {.atom_inputs = 48, .pair_inputs = 48, .update_pairs = false}),
        spread_(scope / "spread", {.inputs = 48, .outputs = 32, .batch_norm = true}),
        gather_(scope / "gather", {.width = 32}),
        head_(scope / "head", {.inputs = 32, .outputs = 1}) {}

  /// -> [molecules, 1].
  mw::Tensor operator()(const mw::Context& context, const mw::GraphBatch& graph) const {
    mw::WeaveState state{graph.atom_features(), graph.pair_features()};
    state = second_(context, first_(context, state, graph.pairs()), graph.pairs());
    return head_(context, gather_(context, spread_(context, state.atoms), graph.atom_split()));
  }

 private:
  mw::WeaveLayer first_;
  mw::WeaveLayer second_;
  mw::Linear spread_;
  mw::WeaveGather gather_;
  mw::Linear head_;
};

struct Table {
  std::vector<mw::Molecule> molecules;
  mw::Tensor values;  // [molecules, 1]
};

Table read_table(const char* path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw mw::FileError(std::string(path) + ": cannot read");
  std::vector<std::string> smiles;
  std::vector<float> values;
  while (std::getline(file, line)) {
    values.push_back(std::stof(line.substr(line.rfind(',') + 1)));
    line.erase(line.rfind(','));
    smiles.push_back(line.substr(line.rfind(',') + 1));
  }
  return {mw::parse_molecules(smiles, {.representation = mw::Representation::kPairs}),
          mw::tensor<float>(values, {std::ssize(values), 1})};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return std::cerr << "usage: weave TRAIN.csv TEST.csv [EPOCHS]\n", 2;
  const Table training = read_table(argv[1]);
  const Table test = read_table(argv[2]);
  const mw::Schedule schedule{.epochs = argc > 3 ? std::stoi(argv[3]) : 30,
                              .batch_size = 32,
                              .final_rate = 1e-5,
                              .decay = mw::Decay::kLinear};
  const mw::Tensor centre = mean(training.values);

  mw::Parameters parameters;
  const WeaveNetwork network(mw::Scope(parameters, mw::RandomKey(0)));
  mw::Adam adam;
  for (mw::Index epoch = 0; epoch < schedule.epochs; ++epoch) {
    const std::vector<mw::Index> order =
        random_permutation(mw::RandomKey(epoch), std::ssize(training.molecules));
    for (mw::Index first = 0; first + schedule.batch_size <= std::ssize(order);
         first += schedule.batch_size) {
      const auto rows = std::span(order).subspan(first, schedule.batch_size);
      mw::Tape tape;
      const mw::Context context(parameters, tape, mw::RandomKey(epoch).derive(first));
      const mw::Tensor predicted =
          centre + network(context, make_batch(training.molecules, rows, kNearPairs));
      const mw::Tensor loss =
          mean(squared_error(predicted, gather(training.values, mw::tensor(rows))));
      context.store_statistics(parameters);
      adam.step(parameters, tape.gradients(loss, context.parameters()),
                schedule.rate_at(static_cast<double>(epoch) + 0.5));
    }
  }

  const auto rmse = [&](const mw::Tensor& predicted) {
    return sqrt(mean(squared_error(predicted, test.values))).item();
  };
  const double error =
      rmse(centre + network(mw::Context(parameters), make_batch(test.molecules, kNearPairs)));
  const double baseline = rmse(broadcast_to(centre, test.values.shape()));
  std::cout << "test RMSE " << error << "; always guessing the mean gives " << baseline << "\n";
  return error < 0.8 * baseline ? 0 : 1;
}
