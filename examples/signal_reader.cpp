// signal_reader [STEPS [FILE.smi]]: reads the letters of a SMILES back from a simulated signal, as
// a nanopore's bases are read. Each letter gives its own pattern on a few channels, for an uneven
// number of frames and under noise. CTC trains the reader without being told which frames are
// whose.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>

#include "example_data.h"

namespace mw = molweave;

namespace {

constexpr mw::Index kClasses = 96;  // Printable ASCII from the space, which is the blank.
constexpr mw::Index kChannels = 8;

using Letters = std::vector<mw::Index>;

mw::Tensor patterns() { return random_normal(mw::RandomKey(1), {kClasses, kChannels}); }

struct Recording {
  mw::Tensor letters;  // [1, letters]
  Letters by_frame;
  mw::Tensor signal;  // [frames, kChannels]

  mw::Tensor length() const { return mw::tensor<mw::Index>({signal.dim(0)}); }
};

// A letter lasts 2 to 6 frames. Its first is weaker, which is all that parts it from a twin.
Recording record(const std::string& smiles, mw::RandomKey key) {
  static const mw::Tensor kPatterns = patterns();
  Letters letters;
  Letters by_frame;
  std::vector<float> strengths;
  for (const char letter : smiles) {
    const mw::Index frames = 2 + key.below(5, std::ssize(letters));
    by_frame.insert(by_frame.end(), frames, letters.emplace_back(letter - ' '));
    strengths.push_back(0.3F);
    strengths.resize(by_frame.size(), 1);
  }
  const mw::Index frames = std::ssize(by_frame);
  const mw::Tensor clean = gather(kPatterns, mw::tensor<mw::Index>(by_frame)) *
                           mw::tensor<float>(strengths, {frames, 1});
  return {mw::tensor<mw::Index>(letters, {1, std::ssize(letters)}), by_frame,
          clean + 0.4 * random_normal(key.derive("noise"), clean.shape())};
}

class Reader {
 public:
  explicit Reader(const mw::Scope& scope)
      : classes_(scope / "classes", {.inputs = 64, .outputs = kClasses}) {
    for (const mw::Index inputs : {kChannels, mw::Index{64}, mw::Index{64}}) {
      layers_.emplace_back(
          scope / std::to_string(layers_.size()),
          mw::Conv1dOptions{
              .inputs = inputs, .outputs = 64, .size = 5, .activation = mw::Activation::kRelu});
    }
  }

  /// -> [frames, 1, kClasses].
  mw::Tensor operator()(const mw::Context& context, mw::Tensor x) const {
    const mw::Segments one_sequence = mw::Segments::uniform(1, x.dim(0));
    for (const mw::Conv1d& layer : layers_) x = layer(context, x, one_sequence);
    return reshape(classes_(context, x), {x.dim(0), 1, kClasses});
  }

 private:
  std::vector<mw::Conv1d> layers_;
  mw::Linear classes_;
};

double edit_distance(const mw::Tensor& read, const mw::Tensor& truth) {
  const std::span<const mw::Index> letters = truth.values<mw::Index>();
  Letters costs(letters.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const mw::Index letter : read.values<mw::Index>()) {
    mw::Index diagonal = costs[0]++;
    for (std::size_t i = 1; i < costs.size(); ++i) {
      const mw::Index replaced =
          std::exchange(diagonal, costs[i]) + (letter == letters[i - 1] ? 0 : 1);
      costs[i] = std::min({replaced, costs[i] + 1, costs[i - 1] + 1});
    }
  }
  return static_cast<double>(costs.back());
}

// For each row of scores, the best class from `first` on.
Letters best_classes(const mw::Tensor& scores, mw::Index first) {
  Letters best;
  for (auto row = scores.values<double>(); !row.empty(); row = row.subspan(kClasses)) {
    best.push_back(std::ranges::max_element(row.subspan(first, kClasses - first)) - row.begin());
  }
  return best;
}

// Without learning: each frame's nearest pattern, with runs made one.
mw::Tensor read_by_patterns(const Recording& recording) {
  const Letters nearest =
      best_classes(cast(cosine_similarity(recording.signal, patterns()), mw::DType::kF64), 1);
  return collapse_repeated(mw::tensor<mw::Index>(nearest, {1, std::ssize(nearest)}),
                           recording.length())
      .labels;
}

// The chance of being in each of CTC's states at each frame, when the letters are known: from the
// frames so far, and from all of them. Each is [frames, 1, states], in logarithms.
std::pair<mw::Tensor, mw::Tensor> align(const mw::Tensor& logits, const mw::Tensor& letters) {
  const mw::Index count = letters.size();
  const mw::Index states = 2 * (count + 1);
  const auto state = [&](mw::Index number) {
    return scatter_nd(mw::tensor<mw::Index>({0, number}, {1, 2}), mw::tensor<double>({1}),
                      {1, states});
  };
  const mw::Tensor moves =
      cast(reshape(ctc_state_trans(letters), {states, states}), mw::DType::kF64);
  const mw::Tensor classes = mw::concat({mw::zeros({1}, mw::DType::kI64), reshape(letters, {count}),
                                         mw::zeros({count + 1}, mw::DType::kI64)},
                                        0);
  const mw::Tensor emissions =
      gather(exp(log_softmax(cast(reshape(logits, {logits.dim(0), kClasses}), mw::DType::kF64))),
             classes, 1) *
      (1.0 - state(0));
  const auto normalized = [](const mw::Tensor& x) { return x / sum(x); };

  std::vector<mw::Tensor> so_far;
  for (mw::Index frame = 0; frame < logits.dim(0); ++frame) {
    const mw::Tensor arriving =
        matmul(frame == 0 ? state(0) : so_far.back(), moves, {.transpose_b = true});
    so_far.push_back(normalized(arriving * slice(emissions, 0, frame, frame + 1)));
  }
  std::vector<mw::Tensor> overall = so_far;
  mw::Tensor to_come = state(count) + state(states - 1);
  for (mw::Index frame = logits.dim(0) - 1; frame >= 0; --frame) {
    overall[frame] = normalized(so_far[frame] * to_come);
    to_come = normalized(matmul(to_come * slice(emissions, 0, frame, frame + 1), moves));
  }
  const mw::Shape shape = {logits.dim(0), 1, states};
  return {log(reshape(mw::concat(so_far, 0), shape)), log(reshape(mw::concat(overall, 0), shape))};
}

}  // namespace

int main(int argc, char** argv) {
  const example::Smiles smiles = example::smiles_from(argc, argv);
  const mw::Index steps = example::steps_from(argc, argv, 20'000);

  mw::Parameters parameters;
  const Reader reader(mw::Scope(parameters, mw::RandomKey(0)));
  mw::Adam adam({}, {.clip_norm = 10});
  for (mw::Index step = 0; step < steps; ++step) {
    const mw::RandomKey key(step);
    std::string text;
    for (mw::Index i = 0; i < 3; ++i)
      text += smiles.train[key.derive("text").below(std::ssize(smiles.train), i)];
    const Recording recording = record(text, key);
    mw::Tape tape;
    const mw::Context context(parameters, tape, key);
    const mw::Tensor loss = ctc_loss(reader(context, recording.signal), recording.letters,
                                     mw::tensor<mw::Index>({std::ssize(text)}), recording.length());
    adam.step(parameters, tape.gradients(loss, context.parameters()),
              example::rate_at(step, steps, 0.003));
  }

  double letters = 0, by_patterns = 0, greedy = 0, beam = 0, placed_early = 0, placed_late = 0,
         placed = 0;
  for (const std::string& text : smiles.test) {
    const Recording recording = record(text, mw::RandomKey().derive(text));
    const mw::Tensor logits = reader(mw::Context(parameters), recording.signal);
    letters += static_cast<double>(text.size());
    by_patterns += edit_distance(read_by_patterns(recording), recording.letters);
    greedy += edit_distance(ctc_greedy_decode(logits, recording.length()).labels.values(),
                            recording.letters);
    beam += edit_distance(
        ctc_beam_decode(logits, recording.length(), {.width = 4}).front().labels.values(),
        recording.letters);

    const auto [so_far, overall] = align(logits, recording.letters);
    const Letters early = best_classes(state_to_olabel(recording.letters, kClasses, so_far), 0);
    const Letters late =
        best_classes(state_to_olabel(ctc_unique_labels(recording.letters), kClasses, overall), 0);
    for (std::size_t frame = 0; frame < late.size(); ++frame) {
      if (late[frame] == 0) continue;
      ++placed;
      placed_early += early[frame] == recording.by_frame[frame] ? 1 : 0;
      placed_late += late[frame] == recording.by_frame[frame] ? 1 : 0;
    }
  }
  std::cout << "edits for each held-back letter: " << beam / letters << " by beam search, "
            << greedy / letters << " greedily, " << by_patterns / letters
            << " by the nearest patterns\n"
            << "known letters placed on one of their own frames: " << placed_late / placed
            << "; without looking ahead: " << placed_early / placed << "\n";
  return beam < 0.25 * letters ? 0 : 1;
}
