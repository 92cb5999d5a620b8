// The steps of gradient descent run one after another, so a seed repeats its result. Other threads
// draw the examples ahead of them, which also tells the steps which rows to prefetch.
#include <tbb/parallel_pipeline.h>

#include <cmath>
#include <numeric>

#include "corpus.h"
#include "molweave/core/detail/cbow_steps.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/random.h"
#include "molweave/core/runtime.h"
#include "molweave/core/shaping.h"

namespace molweave {
namespace {

using detail::Corpus;

constexpr Index kTokensPerBlock = 1 << 14;

void check_ranges(const EmbedOptions& options) {
  const auto check = [](std::string_view name, auto value, double lowest, double highest) {
    if (static_cast<double>(value) >= lowest && static_cast<double>(value) <= highest) return;
    detail::fail<InvalidArgument>("embeddings: the {} is {}; expected {} to {}", name, value,
                                  lowest, highest);
  };
  check("width", options.width, 1, detail::kMostCbowWidth);
  check("window", options.window, 1, 1000);
  check("number of negatives", options.negatives, 1, detail::kMostNegatives);
  check("number of epochs", options.epochs, 1, 1e6);
  check("sample rate", options.sample, 0, 1);
  check("learning rate", options.learning_rate, 1e-9, 10);
}

// Draws words by their counts to the power of 3/4, in constant time. Walker, 1977; Vose, 1991.
class NoiseWords {
 public:
  explicit NoiseWords(std::span<const Index> counts) : slots_(counts.size()) {
    std::vector<double> shares(counts.size());
    std::ranges::transform(counts, shares.begin(),
                           [](Index count) { return std::pow(count, 0.75); });
    const double mean =
        std::reduce(shares.begin(), shares.end()) / static_cast<double>(shares.size());
    std::vector<Id> under;
    std::vector<Id> over;
    for (Id word = 0; word < std::ssize(shares); ++word) {
      slots_[word].other = word;
      ((shares[word] /= mean) < 1 ? under : over).push_back(word);
    }
    while (!under.empty() && !over.empty()) {
      const Id small = under.back();
      const Id large = over.back();
      under.pop_back();
      slots_[small] = {static_cast<std::uint32_t>(shares[small] * 0x1p32), large};
      if ((shares[large] = std::max(shares[large] - (1 - shares[small]), 0.0)) >= 1) continue;
      over.pop_back();
      under.push_back(large);
    }
  }

  Id operator()(std::uint64_t bits) const {
    const auto word = static_cast<Id>((bits >> 32) * slots_.size() >> 32);
    return static_cast<std::uint32_t>(bits) < slots_[word].own_share ? word : slots_[word].other;
  }

 private:
  struct Slot {
    std::uint32_t own_share = 0;  // Of 2^32.
    Id other = 0;
  };
  std::vector<Slot> slots_;
};

struct Examples {
  std::vector<Id> tokens;
  std::vector<detail::CbowExample> windows;
  std::vector<Id> negatives;
};

class ExampleSource {
 public:
  ExampleSource(const Corpus& corpus, const EmbedOptions& options)
      : corpus_(corpus), options_(options), noise_(corpus.counts()) {
    const double usual = options.sample * static_cast<double>(std::reduce(corpus.counts().begin(),
                                                                          corpus.counts().end()));
    for (const Index count : corpus.counts()) {
      const double ratio = usual / static_cast<double>(count);
      keep_chances_.push_back(usual == 0 ? 1 : static_cast<float>(std::sqrt(ratio) + ratio));
    }
  }

  Index blocks_per_epoch() const {
    return (corpus_.size() + kTokensPerBlock - 1) / kTokensPerBlock;
  }

  // Blocks are numbered through all epochs.
  Examples draw(Index block) const {
    const RandomKey key = RandomKey(options_.seed).derive("examples").derive(block);
    Index draws = 0;
    Examples examples;
    auto& tokens = examples.tokens;
    auto& windows = examples.windows;
    Id begin = 0;
    const auto end_sentence = [&] {
      const auto end = static_cast<Id>(tokens.size());
      for (Id centre = begin; centre < end && end - begin > 1; ++centre) {
        const auto reach = static_cast<Id>(1 + key.below(options_.window, draws++));
        windows.push_back(
            {std::max(begin, centre - reach), centre, std::min(end, centre + reach + 1)});
      }
      begin = end;
    };
    for (const Id token :
         corpus_.read(block % blocks_per_epoch() * kTokensPerBlock, kTokensPerBlock)) {
      if (token == Corpus::kSentenceEnd) {
        end_sentence();
      } else if (key.uniform(draws++) < keep_chances_[token]) {
        tokens.push_back(token);
      }
    }
    end_sentence();
    examples.negatives.resize(windows.size() * options_.negatives);
    for (Id& word : examples.negatives) word = noise_(key.bits(draws++));
    return examples;
  }

 private:
  const Corpus& corpus_;
  const EmbedOptions& options_;
  NoiseWords noise_;
  std::vector<float> keep_chances_;
};

void run_steps(const ExampleSource& source, const EmbedOptions& options, Tensor& inputs,
               Tensor& outputs) {
  const Index blocks = options.epochs * source.blocks_per_epoch();
  const detail::CbowSteps tables{.inputs = inputs.mutable_values<float>().data(),
                                 .outputs = outputs.mutable_values<float>().data(),
                                 .width = inputs.dim(1),
                                 .negative_count = options.negatives};
  using Drawn = std::pair<Index, Examples>;
  Index started = 0;
  Index finished = 0;
  const auto next = [&](tbb::flow_control& control) {
    if (started == blocks) control.stop();
    return started++;
  };
  const auto draw = [&](Index block) { return Drawn(block, source.draw(block)); };
  const auto descend = [&](const Drawn& drawn) {
    const auto& [block, examples] = drawn;
    detail::CbowSteps steps = tables;
    steps.tokens = examples.tokens;
    steps.examples = examples.windows;
    steps.negatives = examples.negatives.data();
    steps.rate =
        static_cast<float>(options.learning_rate *
                           (1 - (static_cast<double>(block) + 0.5) / static_cast<double>(blocks)));
    cbow_steps(steps);
    return std::ssize(examples.windows);
  };
  Index windows = 0;
  const auto report = [&](Index count) {
    windows += count;
    if (options.on_progress)
      options.on_progress(static_cast<double>(++finished) / static_cast<double>(blocks));
  };
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_pipeline(
      4 * thread_count(),
      tbb::make_filter<void, Index>(tbb::filter_mode::serial_in_order, next) &
          tbb::make_filter<Index, Drawn>(tbb::filter_mode::parallel, draw) &
          tbb::make_filter<Drawn, Index>(
              options.racy ? tbb::filter_mode::parallel : tbb::filter_mode::serial_in_order,
              descend) &
          tbb::make_filter<Index, void>(tbb::filter_mode::serial_out_of_order, report),
      context);
  if (windows == 0)
    throw FileError(
        "no token was left with a neighbour on its line; is each on a line of its own, or --sample "
        "too low?");
}

}  // namespace

Embeddings train_embeddings(const std::filesystem::path& corpus_path, const EmbedOptions& options) {
  check_ranges(options);
  const Corpus corpus(corpus_path, options);
  const Index words = std::ssize(corpus.words());
  if (options.input.on_message) {
    options.input.on_message(
        fmt::format("learning {} vectors from {} tokens", words,
                    std::reduce(corpus.counts().begin(), corpus.counts().end())));
  }
  const Index padding =
      (detail::kCbowRowStep - options.width % detail::kCbowRowStep) % detail::kCbowRowStep;
  const double bound = 1 / static_cast<double>(options.width);
  Tensor inputs = concat({random_uniform(RandomKey(options.seed).derive("vectors"),
                                         {words, options.width}, -bound, bound),
                          zeros({words, padding})},
                         1);
  Tensor outputs = zeros(inputs.shape());
  run_steps(ExampleSource(corpus, options), options, inputs, outputs);
  if (!std::ranges::all_of(inputs.values<float>(), [](float x) { return std::isfinite(x); })) {
    throw Error("training diverged; try a lower learning rate");
  }
  return {corpus.words(), slice(inputs, 1, 0, options.width)};
}

}  // namespace molweave
