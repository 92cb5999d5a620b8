// What the CTC functions share: their checked arguments, and sums of probabilities in logarithms.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "molweave/core/detail/fail.h"
#include "molweave/core/tape.h"

namespace molweave::detail {

inline constexpr double kLogOfZero = -HUGE_VAL;

inline double log_add(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kLogOfZero ? a : a + std::log1p(std::exp(b - a));
}

inline std::vector<Index> integers_of(std::string_view op, std::string_view name, const Tensor& x,
                                      const Shape& shape) {
  if (x.dtype() != DType::kI32 && x.dtype() != DType::kI64) {
    fail<InvalidArgument>("{}: {} is {}; expected i32 or i64", op, name, to_string(x.dtype()));
  }
  if (x.shape() != shape) {
    fail<ShapeError>("{}: {} has shape {}; expected {}", op, name, to_string(x.shape()),
                     to_string(shape));
  }
  const Tensor wide = cast(x, DType::kI64);
  return {wide.values<Index>().begin(), wide.values<Index>().end()};
}

inline std::vector<Index> lengths_of(std::string_view op, std::string_view name, const Tensor& x,
                                     Index batch, Index longest) {
  std::vector<Index> lengths = integers_of(op, name, x, {batch});
  for (Index i = 0; i < batch; ++i) {
    if (lengths[i] < 0 || lengths[i] > longest) {
      fail<RangeError>("{}: {}[{}] = {} is outside [0, {}]", op, name, i, lengths[i], longest);
    }
  }
  return lengths;
}

/// A matrix of labels.
struct LabelRows {
  LabelRows(std::string_view op, const Tensor& labels)
      : batch(labels.dim(0)),
        width(labels.dim(-1)),
        values(integers_of(op, "labels", labels, {batch, width})) {}

  std::span<const Index> operator[](Index row) const {
    return std::span(values).subspan(row * width, width);
  }

  Index batch;
  Index width;
  std::vector<Index> values;
};

/// A float tensor of [frames, batch, width], in f64.
class Frames {
 public:
  Frames(std::string_view op, const Tensor& x) : values_(cast(stop_gradient(x), DType::kF64)) {
    if (x.dtype() != DType::kF32 && x.dtype() != DType::kF64) {
      fail<InvalidArgument>("{}: expected f32 or f64, not {}", op, to_string(x.dtype()));
    }
    if (x.rank() != 3)
      fail<ShapeError>("{}: shape {} is not [frames, batch, classes]", op, to_string(x.shape()));
  }

  Index count() const { return values_.dim(0); }
  Index batch() const { return values_.dim(1); }
  Index width() const { return values_.dim(2); }
  std::span<const double> at(Index frame, Index sequence) const {
    return values_.values<double>().subspan((frame * batch() + sequence) * width(), width());
  }

  Index checked_blank(std::string_view op, Index blank) const {
    if (blank < -width() || blank >= width()) {
      fail<RangeError>("{}: the blank, {}, is not one of the {} classes", op, blank, width());
    }
    return blank < 0 ? blank + width() : blank;
  }

 private:
  Tensor values_;
};

/// Writes the softmax of `logits` and returns the log of what it divided by.
inline double softmax_into(std::span<const double> logits, std::span<double> probabilities) {
  const double highest = std::ranges::max(logits);
  double total = 0;
  for (std::size_t i = 0; i < logits.size(); ++i)
    total += probabilities[i] = std::exp(logits[i] - highest);
  for (double& probability : probabilities) probability /= total;
  return highest + std::log(total);
}

}  // namespace molweave::detail
