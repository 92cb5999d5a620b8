// The parts of CTC, for computing with its alignments. Here the blank is class 0.
//
// With L columns of labels there are 2 (L + 1) states: the start, each label, and then the blank
// that follows each of those. No result has a gradient.
#pragma once

#include "molweave/core/tensor.h"

namespace molweave {

/// f32 [batch, states, states]: 1 at [to, from] where a frame may follow in that state.
Tensor ctc_state_trans(const Tensor& labels);

struct LabelSequences {
  Tensor labels;   ///< [batch, longest], padded with 0.
  Tensor lengths;  ///< [batch].
};
/// Each run of one label, within its sequence's length, becomes one. Types are kept.
LabelSequences collapse_repeated(const Tensor& labels, const Tensor& lengths);

struct UniqueLabels {
  Tensor values;  ///< i64 [batch, L]: each row's distinct labels as first seen, padded with 0.
  Tensor index;   ///< i32 [batch, L]: where each label is among them.
};
UniqueLabels ctc_unique_labels(const Tensor& labels);

/// From log-probabilities of states to those of classes: [frames, batch, states] ->
/// [frames, batch, classes]. The start, and labels of 0, which are padding, count toward none.
/// Throws RangeError for a label that is not a class.
Tensor state_to_olabel(const Tensor& labels, Index classes, const Tensor& states);
/// The same from labels that were made unique beforehand.
Tensor state_to_olabel(const UniqueLabels& labels, Index classes, const Tensor& states);

}  // namespace molweave
