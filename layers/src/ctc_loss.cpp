// The forward-backward algorithm. It runs on plain probabilities, scaled frame by frame, which
// takes no logarithm for each state; a sequence on which those could underflow is redone in
// logarithms.
#include "ctc_arguments.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/core/elementwise.h"
#include "molweave/core/shaping.h"
#include "molweave/layers/ctc.h"

namespace molweave {
namespace {

constexpr std::string_view kCtcLoss = "ctc_loss";

struct Plain {
  static constexpr double kZero = 0;
  static constexpr double kOne = 1;
  static double add(double a, double b) { return a + b; }
  static double multiply(double a, double b) { return a * b; }
  static double inverse(double a) { return 1 / a; }
  static double to_log(double a) { return std::log(a); }
  static double to_plain(double a) { return a; }
  // Beside a total above this, what has underflowed cannot matter.
  static bool is_safe(double total) { return total > 1e-120; }
};

struct Logarithmic {
  static constexpr double kZero = detail::kLogOfZero;
  static constexpr double kOne = 0;
  static double add(double a, double b) { return detail::log_add(a, b); }
  static double multiply(double a, double b) { return a + b; }
  static double inverse(double a) { return -a; }
  static double to_log(double a) { return a; }
  static double to_plain(double a) { return std::exp(a); }
  static bool is_safe(double total) { return total > kZero; }
};

// One sequence's labels, with a blank before, between and after them.
struct Chain {
  std::vector<Index> classes;
  Index frames;
  Index class_count;

  Index size() const { return std::ssize(classes); }
  bool can_skip_to(Index state) const {
    return state >= 2 && state < size() && classes[state] != classes[state - 2];
  }
};

// `emissions` and `posteriors` are [frames, classes]. Returns the log of the labels' probability,
// or nothing if it cannot be told from 0.
template <class Number>
std::optional<double> align(const Chain& chain, std::span<const double> emissions,
                            std::span<double> posteriors) {
  const Index states = chain.size();
  const auto emission = [&](Index frame, Index state) {
    return emissions[frame * chain.class_count + chain.classes[state]];
  };
  const auto normalize = [](std::span<double> values) {
    double total = Number::kZero;
    for (const double value : values) total = Number::add(total, value);
    const double inverse = Number::inverse(total);
    for (double& value : values) value = Number::multiply(value, inverse);
    return total;
  };

  std::vector<double> forward((chain.frames + 1) * states, Number::kZero);
  forward[0] = Number::kOne;
  double log_probability = 0;
  for (Index frame = 0; frame < chain.frames; ++frame) {
    const double* before = &forward[frame * states];
    const std::span<double> now = std::span(forward).subspan((frame + 1) * states, states);
    for (Index s = 0; s < states; ++s) {
      double arriving = s > 0 ? Number::add(before[s], before[s - 1]) : before[s];
      if (chain.can_skip_to(s)) arriving = Number::add(arriving, before[s - 2]);
      now[s] = Number::multiply(arriving, emission(frame, s));
    }
    const double total = normalize(now);
    if (!Number::is_safe(total)) return std::nullopt;
    log_probability += Number::to_log(total);
  }

  std::vector<double> backward(states + 1, Number::kZero);  // Excludes the frame's own emission.
  std::fill(backward.begin() + std::max<Index>(states - 2, 0), backward.end() - 1, Number::kOne);
  std::vector<double> both(states);
  std::ranges::fill(posteriors, 0);
  for (Index frame = chain.frames - 1; frame >= 0; --frame) {
    for (Index s = 0; s < states; ++s)
      both[s] = Number::multiply(forward[(frame + 1) * states + s], backward[s]);
    const double overlap = normalize(both);
    if (!Number::is_safe(overlap)) return std::nullopt;
    if (frame == chain.frames - 1) log_probability += Number::to_log(overlap);
    for (Index s = 0; s < states; ++s) {
      posteriors[frame * chain.class_count + chain.classes[s]] += Number::to_plain(both[s]);
      backward[s] = Number::multiply(backward[s], emission(frame, s));
    }
    for (Index s = 0; s < states; ++s) {
      backward[s] = Number::add(backward[s], backward[s + 1]);
      if (chain.can_skip_to(s + 2)) backward[s] = Number::add(backward[s], backward[s + 2]);
    }
    if (!Number::is_safe(normalize(backward))) return std::nullopt;
  }
  return log_probability;
}

// Returns one sequence's loss, and writes its part of the gradient.
double sequence_loss(const detail::Frames& logits, Index sequence, const Chain& chain,
                     std::span<double> gradient) {
  const Index classes = logits.width();
  std::vector<double> probabilities(chain.frames * classes);
  std::vector<double> log_totals(chain.frames);
  for (Index frame = 0; frame < chain.frames; ++frame) {
    log_totals[frame] = detail::softmax_into(
        logits.at(frame, sequence), std::span(probabilities).subspan(frame * classes, classes));
  }
  const bool has_nan = std::ranges::any_of(log_totals, [](double x) { return std::isnan(x); });
  std::vector<double> posteriors(probabilities.size());
  std::optional<double> log_probability =
      has_nan ? std::optional<double>(NAN) : align<Plain>(chain, probabilities, posteriors);
  if (!log_probability) {
    std::vector<double> logs;
    for (Index frame = 0; frame < chain.frames; ++frame) {
      for (const double logit : logits.at(frame, sequence))
        logs.push_back(logit - log_totals[frame]);
    }
    log_probability = align<Logarithmic>(chain, logs, posteriors);
  }
  if (!log_probability) return HUGE_VAL;
  for (Index frame = 0; frame < chain.frames; ++frame) {
    double* out = &gradient[(frame * logits.batch() + sequence) * classes];
    for (Index i = frame * classes; i < (frame + 1) * classes; ++i)
      *out++ = probabilities[i] - posteriors[i];
  }
  return -*log_probability;
}

Chain chain_of(std::span<const Index> labels, Index sequence, Index frames, Index classes,
               Index blank) {
  if (std::ssize(labels) > frames) {
    detail::fail<InvalidArgument>("{}: sequence {} has {} labels and {} frames", kCtcLoss, sequence,
                                  labels.size(), frames);
  }
  Chain chain{{blank}, frames, classes};
  for (const Index label : labels) {
    if (label < 0 || label >= classes || label == blank) {
      detail::fail<RangeError>(
          "{}: sequence {} has the label {}; there are {} classes, and {} is the blank", kCtcLoss,
          sequence, label, classes, blank);
    }
    chain.classes.insert(chain.classes.end(), {label, blank});
  }
  return chain;
}

}  // namespace

Tensor ctc_loss(const Tensor& logits, const Tensor& labels, const Tensor& label_lengths,
                const Tensor& logit_lengths, const CtcOptions& options) {
  const detail::Frames frames(kCtcLoss, logits);
  const Index batch = frames.batch();
  const Index blank = frames.checked_blank(kCtcLoss, options.blank);
  const detail::LabelRows rows(kCtcLoss, labels);
  if (rows.batch != batch)
    detail::fail<ShapeError>("{}: {} rows of labels for a batch of {}", kCtcLoss, rows.batch,
                             batch);
  const std::vector<Index> label_counts =
      detail::lengths_of(kCtcLoss, "label_lengths", label_lengths, batch, rows.width);
  const std::vector<Index> frame_counts =
      detail::lengths_of(kCtcLoss, "logit_lengths", logit_lengths, batch, frames.count());
  std::vector<Chain> chains(batch);
  for (Index i = 0; i < batch; ++i)
    chains[i] = chain_of(rows[i].first(label_counts[i]), i, frame_counts[i], frames.width(), blank);

  std::vector<double> losses(batch);
  Tensor gradient = zeros(logits.shape(), DType::kF64);
  const std::span<double> slopes = gradient.mutable_values<double>();
  detail::parallel_tasks(batch,
                         [&](Index i) { losses[i] = sequence_loss(frames, i, chains[i], slopes); });
  return record(
      cast(tensor<double>(losses), logits.dtype()), {logits},
      [gradient, batch](const Tensor& grad, InputGrads& inputs) {
        const Tensor weights = broadcast_to(reshape(grad, {batch, 1}), {batch, gradient.dim(2)});
        inputs.add(0, cast(gradient, grad.dtype()) * weights);
      });
}

}  // namespace molweave
