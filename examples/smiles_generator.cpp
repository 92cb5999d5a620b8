// smiles_generator [STEPS [FILE.smi [output]]]: a GRU learns to write SMILES letter by letter, with
// scheduled sampling. Where it is fed its own guess, that is a letter drawn from its prediction; or
// with "output", the mean of all letters' vectors under that prediction.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <set>

#include "example_data.h"

namespace mw = molweave;

namespace {

constexpr mw::Index kLetters =
    96;  // Printable ASCII from the space, which starts and ends a SMILES.
constexpr mw::Index kWidth = 256;
constexpr mw::Index kBatch = 32;

mw::Tensor letters_at(std::span<const std::string> batch, std::size_t place) {
  std::vector<mw::Id> letters;
  for (const std::string& smiles : batch)
    letters.push_back(place < smiles.size() ? smiles[place] - ' ' : 0);
  return mw::tensor<mw::Id>(letters);
}

class Generator {
 public:
  Generator(const mw::Scope& scope, bool feeds_outputs)
      : letters_(scope / "letters", {kLetters, 32}),
        cell_(scope / "cell", {32, kWidth}),
        dropout_(scope / "dropout", 0.2),
        guess_(scope / "guess", {.inputs = kWidth, .outputs = kLetters}),
        feeds_outputs_(feeds_outputs) {}

  /// The mean cross-entropy of a letter. `sampling` is the chance of being fed its own guess.
  mw::Tensor loss(const mw::Context& context, std::span<const std::string> batch,
                  double sampling) const {
    const mw::Index rows = std::ssize(batch);
    mw::Tensor state = mw::zeros({rows, kWidth});
    mw::Tensor input = letters_(context, mw::zeros({rows}, mw::DType::kI32));
    mw::Tensor total = mw::scalar(0.0F);
    double count = 0;
    for (mw::Index place = 0; place <= std::ssize(std::ranges::max(batch, {}, &std::string::size));
         ++place) {
      state = cell_(context, input, state);
      const mw::Tensor logits = guess_(context, dropout_(context, state, place));
      const mw::Tensor truth = letters_at(batch, place);
      std::vector<float> unfinished;
      for (const std::string& smiles : batch)
        count += unfinished.emplace_back(place <= std::ssize(smiles) ? 1 : 0);
      total = total + sum(cross_entropy(logits, truth) * mw::tensor<float>(unfinished));
      input = next_input(context, logits, letters_(context, truth), context.key().derive(place),
                         sampling);
    }
    return total / count;
  }

  std::vector<std::string> write(const mw::Context& context, mw::Index count) const {
    std::vector<std::string> texts(count);
    mw::Tensor state = mw::zeros({count, kWidth});
    mw::Tensor letters = mw::zeros({count}, mw::DType::kI32);
    for (mw::Index place = 0; place < 80; ++place) {
      state = cell_(context, letters_(context, letters), state);
      letters = sample_classes(mw::RandomKey(place), guess_(context, state));
      for (mw::Index i = 0; i < count; ++i)
        texts[i] += static_cast<char>(' ' + letters.values<mw::Id>()[i]);
    }
    for (std::string& text : texts) text = text.substr(0, text.find(' '));
    return texts;
  }

 private:
  mw::Tensor next_input(const mw::Context& context, const mw::Tensor& logits,
                        const mw::Tensor& truth, mw::RandomKey key, double sampling) const {
    const mw::Tensor& table = letters_.table(context);
    if (!feeds_outputs_)
      return scheduled_embedding_mix(sample_ids(key, logits, sampling), truth, table);
    return scheduled_output_mix(
        sample_mask(key, logits.dim(0), sampling), logits, truth,
        [&](const mw::Tensor& chosen) { return matmul(exp(log_softmax(chosen)), table); });
  }

  mw::Embedding letters_;
  mw::GruCell cell_;
  mw::Dropout dropout_;
  mw::Linear guess_;
  bool feeds_outputs_;
};

}  // namespace

int main(int argc, char** argv) {
  example::Smiles smiles = example::smiles_from(argc, argv);
  std::ranges::stable_sort(smiles.train, {},
                           &std::string::size);  // Neighbours need little padding.
  const mw::Index steps = example::steps_from(argc, argv, 4000);
  // A wrong letter in a SMILES can leave no valid ending to learn from, so the chance stays low.
  const mw::SamplingSchedule schedule{.steps = static_cast<double>(steps), .ceiling = 0.02};

  mw::Parameters parameters;
  const Generator generator(mw::Scope(parameters, mw::RandomKey(0)),
                            argc > 3 && std::string_view(argv[3]) == "output");
  mw::Adam adam({}, {.clip_norm = 1, .weight_decay = 0.05});
  for (mw::Index step = 0; step < steps; ++step) {
    const mw::RandomKey key(step);
    const auto batch = std::span(smiles.train)
                           .subspan(key.below(std::ssize(smiles.train) - kBatch + 1, 0), kBatch);
    mw::Tape tape;
    const mw::Context context(parameters, tape, key);
    adam.step(parameters,
              tape.gradients(generator.loss(context, batch, schedule.probability(step)),
                             context.parameters()),
              example::rate_at(step, steps, 0.005));
  }

  const mw::Context context(parameters);
  const std::set<std::string> known(smiles.train.begin(), smiles.train.end());
  double valid = 0;
  double novel = 0;
  for (const std::string& text : generator.write(context, 1000)) {
    const mw::ParsedMolecule parsed = mw::parse_molecule(text, {.canonical_smiles = true});
    valid += parsed.ok() ? 1 : 0;
    if (parsed.ok() && !known.contains(parsed.smiles) && ++novel <= 5)
      std::cout << parsed.smiles << "\n";
  }
  const double bits = generator.loss(context, smiles.test, 0).item() / std::log(2);
  std::cout << "of 1,000 written, valid: " << valid / 1000 << "; of those, novel: " << novel / valid
            << "\n"
            << "bits for a letter of held-back SMILES: " << bits << "\n";
  return bits < 2.5 && novel > 0 ? 0 : 1;
}
