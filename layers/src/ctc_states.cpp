#include "molweave/layers/ctc_states.h"

#include "ctc_arguments.h"
#include "molweave/core/array_ops.h"

namespace molweave {

using detail::LabelRows;

Tensor ctc_state_trans(const Tensor& labels) {
  const LabelRows rows("ctc_state_trans", labels);
  const Index first_blank = rows.width + 1;
  const Index states = 2 * first_blank;
  Tensor result = zeros({rows.batch, states, states});
  const std::span<float> cells = result.mutable_values<float>();
  for (Index row = 0; row < rows.batch; ++row) {
    const auto allow = [&](Index from, Index to) {
      cells[(row * states + to) * states + from] = 1;
    };
    for (Index state = 0; state < states; ++state) allow(state, state);
    for (Index label = 0; label < first_blank; ++label) {
      allow(label, first_blank + label);
      if (label == rows.width) continue;
      allow(first_blank + label, label + 1);
      if (label == 0 || rows[row][label - 1] != rows[row][label]) allow(label, label + 1);
    }
  }
  return result;
}

LabelSequences collapse_repeated(const Tensor& labels, const Tensor& lengths) {
  constexpr std::string_view kOp = "collapse_repeated";
  const LabelRows rows(kOp, labels);
  std::vector<Index> counts = detail::lengths_of(kOp, "lengths", lengths, rows.batch, rows.width);
  std::vector<std::vector<Index>> runs(rows.batch);
  Index longest = 0;
  for (Index row = 0; row < rows.batch; ++row) {
    std::ranges::unique_copy(rows[row].first(counts[row]), std::back_inserter(runs[row]));
    counts[row] = std::ssize(runs[row]);
    longest = std::max(longest, counts[row]);
  }
  std::vector<Index> padded(rows.batch * longest);
  for (Index row = 0; row < rows.batch; ++row)
    std::ranges::copy(runs[row], padded.begin() + row * longest);
  return {cast(tensor<Index>(padded, {rows.batch, longest}), labels.dtype()),
          cast(tensor<Index>(counts), lengths.dtype())};
}

UniqueLabels ctc_unique_labels(const Tensor& labels) {
  const LabelRows rows("ctc_unique_labels", labels);
  UniqueLabels result{zeros(labels.shape(), DType::kI64), zeros(labels.shape(), DType::kI32)};
  for (Index row = 0; row < rows.batch; ++row) {
    const Unique distinct = unique(view(rows[row], {rows.width}));
    std::ranges::copy(distinct.values.values<Index>(),
                      result.values.mutable_values<Index>().begin() + row * rows.width);
    std::ranges::copy(distinct.index.values<Id>(),
                      result.index.mutable_values<Id>().begin() + row * rows.width);
  }
  return result;
}

Tensor state_to_olabel(const Tensor& labels, Index classes, const Tensor& states) {
  constexpr std::string_view kOp = "state_to_olabel";
  const LabelRows rows(kOp, labels);
  const detail::Frames frames(kOp, states);
  if (frames.batch() != rows.batch || frames.width() != 2 * (rows.width + 1) || classes < 1) {
    detail::fail<ShapeError>("{}: states {} do not fit labels {} of {} classes", kOp,
                             to_string(states.shape()), to_string(labels.shape()), classes);
  }
  for (const Index label : rows.values) {
    if (label < 0 || label >= classes)
      detail::fail<RangeError>("{}: {} is not one of the {} classes", kOp, label, classes);
  }
  Tensor result = full({frames.count(), rows.batch, classes}, detail::kLogOfZero, DType::kF64);
  double* out = result.mutable_values<double>().data();
  for (Index frame = 0; frame < frames.count(); ++frame) {
    for (Index row = 0; row < rows.batch; ++row, out += classes) {
      for (Index state = 1; state < frames.width(); ++state) {
        const bool is_blank = state > rows.width;
        const Index label = is_blank ? 0 : rows[row][state - 1];
        if (is_blank || label != 0)
          out[label] = detail::log_add(out[label], frames.at(frame, row)[state]);
      }
    }
  }
  return cast(result, states.dtype());
}

Tensor state_to_olabel(const UniqueLabels& labels, Index classes, const Tensor& states) {
  constexpr std::string_view kOp = "state_to_olabel";
  const LabelRows distinct(kOp, labels.values);
  std::vector<Index> restored =
      detail::integers_of(kOp, "the index", labels.index, labels.values.shape());
  for (Index i = 0; i < std::ssize(restored); ++i) {
    if (restored[i] < 0 || restored[i] >= distinct.width) {
      detail::fail<RangeError>("{}: the index {} is outside [0, {})", kOp, restored[i],
                               distinct.width);
    }
    restored[i] = distinct[i / distinct.width][restored[i]];
  }
  return state_to_olabel(view<Index>(restored, labels.values.shape()), classes, states);
}

}  // namespace molweave
