// Steps of word2vec's CBOW. Included once per instruction set, by kernels.cpp.
#include "kernels/elementwise-inl.h"

HWY_BEFORE_NAMESPACE();
namespace molweave::detail::HWY_NAMESPACE {

class CbowStepper {
 public:
  explicit CbowStepper(const CbowSteps& steps)
      : steps_(steps), targets_(steps.negative_count + 1) {}

  HWY_INLINE void step(Index number) {
    const CbowExample example = steps_.examples[number];
    const Id label = steps_.tokens[example.centre];
    const Id* negatives = steps_.negatives + number * steps_.negative_count;
    for (Index k = 0; k < targets_; ++k)
      rows_[k] = steps_.outputs + (k == 0 ? label : negatives[k - 1]) * steps_.width;
    average_context(example);
    measure_errors();
    for (Index k = 1; k < targets_; ++k) {
      if (negatives[k - 1] == label) errors_[k] = 0;
    }
    for_blocks([&]<int kVectors>(Vectors<kVectors>, Index column)
                   HWY_ATTR { descend<kVectors>(example, column); });
  }

  // Rows are scattered over tables larger than the caches, but are known in advance.
  // `number` is not the first.
  HWY_INLINE void prefetch(Index number) const {
    const CbowExample example = steps_.examples[number];
    fetch(steps_.inputs,
          steps_.tokens[HWY_MIN(example.centre + Index{8}, std::ssize(steps_.tokens) - 1)]);
    fetch(steps_.outputs, steps_.tokens[example.centre]);
    const Id* negatives = steps_.negatives + number * steps_.negative_count;
    for (Index k = 0; k < steps_.negative_count; ++k) {
      if (negatives[k] != negatives[k - steps_.negative_count]) fetch(steps_.outputs, negatives[k]);
    }
  }

 private:
  using D = hn::ScalableTag<float>;
  using V = hn::Vec<D>;
  template <int kCount>
  struct Vectors {};
  static constexpr Index kStep = kLanes<D>;

  // GCC takes a function that only prefetches for one without effect, unless it is inlined first.
  HWY_INLINE void fetch(const float* table, Id row) const {
    for (Index i = 0; i < steps_.width; i += kCbowRowStep)
      __builtin_prefetch(table + row * steps_.width + i, 1);
  }

  // Calls body(a number of vectors, their first column) to cover a row.
  template <class Body>
  HWY_INLINE void for_blocks(const Body& body) const {
    constexpr int kLine = HWY_MIN(kCbowRowStep / kStep, 2);
    Index column = 0;
    for (; column + 6 * kStep <= steps_.width; column += 6 * kStep) body(Vectors<6>(), column);
    for (; column < steps_.width; column += kLine * kStep) body(Vectors<kLine>(), column);
  }

  HWY_INLINE void average_context(CbowExample example) {
    const D d;
    const V share = hn::Set(d, 1 / static_cast<float>(example.end - example.begin - 1));
    for_blocks([&]<int kVectors>(Vectors<kVectors>, Index column) HWY_ATTR {
      V sums[kVectors];
      MOLWEAVE_UNROLL for (V& sum : sums) sum = hn::Zero(d);
      for (Id i = example.begin; i < example.end - 1; ++i) {
        const float* row = context_row(example, i) + column;
        MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) sums[v] =
            hn::Add(sums[v], hn::Load(d, row + v * kStep));
      }
      MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v)
          hn::Store(hn::Mul(sums[v], share), d, mean_ + column + v * kStep);
    });
  }

  // errors[k] = rate (whether target k is the label - the probability that it is).
  HWY_INLINE void measure_errors() {
    const D d;
    for (Index k = 0; k < targets_; ++k) {
      V totals[2] = {hn::Zero(d), hn::Zero(d)};
      for_blocks([&]<int kVectors>(Vectors<kVectors>, Index column) HWY_ATTR {
        MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) {
          const Index at = column + v * kStep;
          totals[v % 2] =
              hn::MulAdd(hn::Load(d, mean_ + at), hn::Load(d, rows_[k] + at), totals[v % 2]);
        }
      });
      errors_[k] = hn::GetLane(hn::SumOfLanes(d, hn::Add(totals[0], totals[1])));
    }
    for (Index k = 0; k < targets_; k += kStep) {
      const V is_label = hn::IfThenElseZero(hn::FirstN(d, k == 0 ? 1 : 0), hn::Set(d, 1));
      const V error = hn::Sub(is_label, Math<float>::sigmoid(hn::Load(d, errors_ + k)));
      hn::Store(hn::Mul(error, hn::Set(d, steps_.rate)), d, errors_ + k);
    }
  }

  template <int kVectors>
  HWY_INLINE void descend(CbowExample example, Index column) {
    const D d;
    V change[kVectors];
    MOLWEAVE_UNROLL for (V& part : change) part = hn::Zero(d);
    // All targets are read before any is written, since one may be drawn twice.
    for (Index k = 0; k < targets_; ++k) {
      const V error = hn::Set(d, errors_[k]);
      MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) {
        change[v] = hn::MulAdd(error, hn::Load(d, rows_[k] + column + v * kStep), change[v]);
      }
    }
    V mean[kVectors];
    MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) mean[v] =
        hn::Load(d, mean_ + column + v * kStep);
    for (Index k = 0; k < targets_; ++k) {
      const V error = hn::Set(d, errors_[k]);
      float* row = rows_[k] + column;
      MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) {
        hn::Store(hn::MulAdd(error, mean[v], hn::Load(d, row + v * kStep)), d, row + v * kStep);
      }
    }
    for (Id i = example.begin; i < example.end - 1; ++i) {
      float* row = context_row(example, i) + column;
      MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) {
        hn::Store(hn::Add(hn::Load(d, row + v * kStep), change[v]), d, row + v * kStep);
      }
    }
  }

  // Steps over the centre without a branch.
  HWY_INLINE float* context_row(CbowExample example, Id i) const {
    return steps_.inputs + steps_.tokens[i + (i >= example.centre ? 1 : 0)] * steps_.width;
  }

  const CbowSteps steps_;
  const Index targets_;
  HWY_ALIGN float mean_[kMostCbowWidth];
  HWY_ALIGN float errors_[kMostNegatives + 1] = {};
  float* rows_[kMostNegatives + 1];
};

inline void cbow(const CbowSteps& steps) {
  constexpr Index kAhead = 3;
  CbowStepper stepper(steps);
  for (Index number = 0; number < std::ssize(steps.examples); ++number) {
    if (number + kAhead < std::ssize(steps.examples)) stepper.prefetch(number + kAhead);
    stepper.step(number);
  }
}

}  // namespace molweave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
