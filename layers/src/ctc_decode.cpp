#include <functional>

#include "ctc_arguments.h"
#include "molweave/core/detail/numbering.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/layers/ctc.h"

namespace molweave {
namespace {

using detail::Frames;
using detail::kLogOfZero;
using detail::log_add;

struct Decoded {
  std::vector<Index> labels;
  double score = kLogOfZero;
};

CtcPath path_of(const std::vector<Decoded>& batch, DType dtype) {
  std::vector<Index> indices;
  std::vector<Index> values;
  std::vector<double> scores;
  Index longest = 0;
  for (const auto& [labels, score] : batch) {
    for (Index i = 0; i < std::ssize(labels); ++i)
      indices.insert(indices.end(), {std::ssize(scores), i});
    values.insert(values.end(), labels.begin(), labels.end());
    longest = std::max(longest, std::ssize(labels));
    scores.push_back(score);
  }
  return {SparseTensor(tensor<Index>(indices, {std::ssize(values), 2}), tensor<Index>(values),
                       {std::ssize(batch), longest}),
          cast(tensor<double>(scores), dtype)};
}

void check_numbers(std::string_view op, std::span<const double> logits) {
  const double highest = std::ranges::max(logits);
  if (std::isfinite(highest) &&
      std::ranges::none_of(logits, [](double x) { return std::isnan(x); }))
    return;
  detail::fail<InvalidArgument>("{}: a frame's logits hold NaN or +inf, or only -inf", op);
}

// Prefix beam search. A prefix is named by parent * classes + its last label, where the parent is
// the number that its own name was given; so equal prefixes have equal names.
class Beam {
 public:
  Beam(Index classes, Index blank, Index width) : classes_(classes), blank_(blank), width_(width) {}

  void advance(std::span<const double> logits) {
    std::vector<double> logs(classes_);
    const double log_total = detail::softmax_into(logits, logs);
    std::ranges::transform(logits, logs.begin(), [&](double logit) { return logit - log_total; });

    detail::Numbering<Index, std::identity> places(std::ssize(kept_) * classes_);
    std::vector<Prefix> next;
    const auto entry = [&](Index name) -> Prefix& {
      const Id place = places.number(name);
      return place < std::ssize(next) ? next[place] : next.emplace_back(Prefix{name});
    };
    for (const Prefix& prefix : kept_) {
      const Index last = prefix.name == kEmpty ? blank_ : prefix.name % classes_;
      const double total = prefix.total();
      Prefix& same = entry(prefix.name);
      same.ending_blank = total + logs[blank_];
      same.ending_label = log_add(same.ending_label, prefix.ending_label + logs[last]);
      const Index number = numbers_.number(prefix.name);
      for (Index label = 0; label < classes_; ++label) {
        if (label == blank_) continue;
        double& longer = entry(number * classes_ + label).ending_label;
        longer = log_add(longer, (label == last ? prefix.ending_blank : total) + logs[label]);
      }
    }
    keep_best(next);
  }

  Decoded ranked(Index rank) const {
    if (rank >= std::ssize(kept_)) return {};
    Decoded result{.score = kept_[rank].total()};
    for (Index name = kept_[rank].name; name != kEmpty; name = numbers_.keys()[name / classes_]) {
      result.labels.push_back(name % classes_);
    }
    std::ranges::reverse(result.labels);
    return result;
  }

 private:
  static constexpr Index kEmpty = -1;

  // The log-probabilities of its alignments so far, by their last frame.
  struct Prefix {
    Index name;
    double ending_blank = kLogOfZero;
    double ending_label = kLogOfZero;
    double total() const { return log_add(ending_blank, ending_label); }
  };

  void keep_best(const std::vector<Prefix>& candidates) {
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (const double total = candidates[i].total(); total > kLogOfZero)
        order.emplace_back(-total, i);
    }
    const auto end = order.begin() + std::min(width_, std::ssize(order));
    std::partial_sort(order.begin(), end, order.end());
    kept_.clear();
    for (auto best = order.begin(); best != end; ++best) kept_.push_back(candidates[best->second]);
  }

  Index classes_;
  Index blank_;
  Index width_;
  detail::Numbering<Index, std::identity> numbers_;
  std::vector<Prefix> kept_ = {{.name = kEmpty, .ending_blank = 0}};
};

}  // namespace

CtcPath ctc_greedy_decode(const Tensor& logits, const Tensor& lengths,
                          const CtcGreedyOptions& options) {
  constexpr std::string_view kOp = "ctc_greedy_decode";
  const Frames frames(kOp, logits);
  const Index blank = frames.checked_blank(kOp, options.blank);
  const std::vector<Index> counts =
      detail::lengths_of(kOp, "lengths", lengths, frames.batch(), frames.count());
  std::vector<Decoded> batch(frames.batch(), {.score = 0});
  for (Index sequence = 0; sequence < frames.batch(); ++sequence) {
    Index before = blank;
    for (Index frame = 0; frame < counts[sequence]; ++frame) {
      const std::span<const double> row = frames.at(frame, sequence);
      check_numbers(kOp, row);
      const Index best = std::ranges::max_element(row) - row.begin();
      batch[sequence].score += row[best];
      if (best != blank && (best != before || !options.merge_repeated))
        batch[sequence].labels.push_back(best);
      before = best;
    }
  }
  return path_of(batch, logits.dtype());
}

std::vector<CtcPath> ctc_beam_decode(const Tensor& logits, const Tensor& lengths,
                                     const CtcBeamOptions& options) {
  constexpr std::string_view kOp = "ctc_beam_decode";
  const Frames frames(kOp, logits);
  const Index blank = frames.checked_blank(kOp, options.blank);
  const std::vector<Index> counts =
      detail::lengths_of(kOp, "lengths", lengths, frames.batch(), frames.count());
  if (options.paths < 1 || options.paths > options.width) {
    detail::fail<InvalidArgument>("{}: cannot give {} paths from a beam of {}", kOp, options.paths,
                                  options.width);
  }
  std::vector<std::vector<Decoded>> by_rank(options.paths, std::vector<Decoded>(frames.batch()));
  detail::parallel_tasks(frames.batch(), [&](Index sequence) {
    Beam beam(frames.width(), blank, options.width);
    for (Index frame = 0; frame < counts[sequence]; ++frame) {
      check_numbers(kOp, frames.at(frame, sequence));
      beam.advance(frames.at(frame, sequence));
    }
    for (Index rank = 0; rank < options.paths; ++rank) by_rank[rank][sequence] = beam.ranked(rank);
  });
  std::vector<CtcPath> paths;
  paths.reserve(by_rank.size());
  for (const std::vector<Decoded>& batch : by_rank) paths.push_back(path_of(batch, logits.dtype()));
  return paths;
}

}  // namespace molweave
