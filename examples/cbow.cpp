// cbow [STEPS [FILE.smi [negative]]]: CBOW from the public layers, with Adagrad and a sampled
// softmax, or else negative sampling. Sentences are molecules, and words are their Morgan
// substructures.
#include <algorithm>
#include <iostream>
#include <map>

#include "example_data.h"

namespace mw = molweave;

namespace {

constexpr mw::Index kWidth = 64;
constexpr mw::Index kReach = 2;
constexpr mw::Index kBatch = 256;

// Numbers the commonest substructures from the most frequent, as the sampler expects. The rest
// share the last number.
class Vocabulary {
 public:
  static constexpr mw::Index kSize = 1000;

  explicit Vocabulary(const std::vector<mw::Molecule>& molecules) {
    std::map<std::uint32_t, mw::Index> counts;
    for (const mw::Molecule& molecule : molecules) {
      for (const std::uint32_t id : molecule.substructures) ++counts[id];
    }
    std::vector<std::pair<std::uint32_t, mw::Index>> ranked(counts.begin(), counts.end());
    std::ranges::stable_sort(ranked,
                             [](const auto& a, const auto& b) { return a.second > b.second; });
    for (mw::Index rank = 0; rank < std::min(kSize - 1, std::ssize(ranked)); ++rank)
      numbers_[ranked[rank].first] = rank;
  }

  mw::Index operator()(std::uint32_t id) const {
    return numbers_.contains(id) ? numbers_.at(id) : kSize - 1;
  }

 private:
  std::map<std::uint32_t, mw::Index> numbers_;
};

struct Windows {
  mw::Tensor contexts;  // [windows, 2 * kReach]
  mw::Tensor centres;   // [windows, 1]
};

Windows windows_of(const std::vector<mw::Molecule>& molecules, const Vocabulary& vocabulary) {
  std::vector<mw::Index> contexts;
  std::vector<mw::Index> centres;
  for (const mw::Molecule& molecule : molecules) {
    const std::vector<std::uint32_t>& sentence = molecule.substructures;
    for (mw::Index centre = kReach; centre + kReach < std::ssize(sentence); ++centre) {
      for (mw::Index at = centre - kReach; at <= centre + kReach; ++at)
        (at == centre ? centres : contexts).push_back(vocabulary(sentence[at]));
    }
  }
  const mw::Index count = std::ssize(centres);
  return {mw::tensor<mw::Index>(contexts, {count, 2 * kReach}),
          mw::tensor<mw::Index>(centres, {count, 1})};
}

double share_guessed(const mw::Tensor& logits, const mw::Tensor& centres) {
  double right = 0;
  for (mw::Index row = 0; row < centres.size(); ++row) {
    const auto own = logits.values<float>().subspan(row * Vocabulary::kSize, Vocabulary::kSize);
    right +=
        std::ranges::max_element(own) - own.begin() == centres.values<mw::Index>()[row] ? 1 : 0;
  }
  return right / static_cast<double>(centres.size());
}

}  // namespace

int main(int argc, char** argv) {
  const example::Smiles smiles = example::smiles_from(argc, argv);
  const bool by_negatives = argc > 3 && std::string_view(argv[3]) == "negative";
  const std::vector<mw::Molecule> molecules =
      mw::parse_molecules(smiles.train, mw::kMol2vecParsing);
  const Vocabulary vocabulary(molecules);
  const Windows training = windows_of(molecules, vocabulary);
  const Windows test =
      windows_of(mw::parse_molecules(smiles.test, mw::kMol2vecParsing), vocabulary);

  mw::Parameters parameters;
  const mw::Scope scope(parameters, mw::RandomKey(0));
  const mw::Embedding words(scope / "words", {Vocabulary::kSize, kWidth, mw::uniform(-0.5, 0.5)});
  const mw::ParameterId weights =
      scope.parameter("weights", {Vocabulary::kSize, kWidth}, mw::truncated_normal(0.1));
  const mw::ParameterId biases = scope.parameter("biases", {Vocabulary::kSize}, mw::constant(0));
  const mw::LogUniformSampler sampler(Vocabulary::kSize, {.count = 64});
  const mw::LogUniformSampler noise(Vocabulary::kSize, {.count = 5 * kBatch, .unique = false});

  mw::Adagrad adagrad({.initial_accumulator = 1e-4});
  for (mw::Index step = 0; step < example::steps_from(argc, argv, 20'000); ++step) {
    const mw::RandomKey key(step);
    const mw::Tensor rows =
        cast(random_uniform(key.derive("rows"), {kBatch}, 0,
                            static_cast<double>(training.centres.size()), mw::DType::kF64),
             mw::DType::kI64);
    const mw::Tensor labels = gather(training.centres, rows);
    mw::Tape tape;
    const mw::Context context(parameters, tape, key);
    const mw::Tensor bags =
        cbow_pool(words.table(context), gather(training.contexts, rows), 2 * kReach);
    const mw::Tensor losses =
        by_negatives ? negative_sampling_loss(context[weights], bags, labels,
                                              reshape(noise(key, labels).ids, {kBatch, 5}))
                     : sampled_softmax_loss(context[weights], context[biases], bags, labels,
                                            sampler(key, labels));
    adagrad.sparse_step(parameters, tape.sparse_gradients(mean(losses), context.parameters()), 0.2);
  }

  const mw::Context context(parameters);
  const mw::Tensor logits = linear(cbow_pool(words.table(context), test.contexts, 2 * kReach),
                                   transpose(context[weights]), context[biases]);
  const double accuracy = share_guessed(logits, test.centres);
  const double baseline = share_guessed(mw::zeros(logits.shape()), test.centres);
  std::cout << "held-back substructures guessed from their context: " << accuracy
            << "; the commonest alone gives " << baseline << "\n";

  // The first substructure of each of these is its first atom.
  std::vector<mw::Index> atoms;
  for (const mw::Molecule& molecule :
       mw::parse_molecules(std::vector<std::string>{"ClC", "BrC", "O=C"}, mw::kMol2vecParsing)) {
    atoms.push_back(vocabulary(molecule.substructures.front()));
  }
  const mw::Tensor vectors = words(context, mw::tensor<mw::Index>(atoms));
  const mw::Tensor cosines = cosine_similarity(vectors, vectors);
  std::cout << "cosine of Cl with Br: " << cosines.values<float>()[1]
            << "; with =O: " << cosines.values<float>()[2] << "\n";
  return accuracy > 2 * baseline ? 0 : 1;
}
