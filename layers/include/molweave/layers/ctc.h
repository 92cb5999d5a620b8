// Connectionist temporal classification (Graves et al., 2006): learning a sequence of labels from
// a longer sequence of frames, without being told which frames belong to which label.
//
// Logits are [frames, batch, classes], unnormalized, f32 or f64. Labels are [batch, most labels],
// padded on the right. Lengths are [batch]. Misfitting shapes throw ShapeError; a length, label or
// blank outside its range throws RangeError.
#pragma once

#include <vector>

#include "molweave/core/sparse.h"

namespace molweave {

struct CtcOptions {
  Index blank = 0;  ///< The class that stands for no label. Negative ones count from the last.
};

/// -log of the probability of each sequence's labels, summed over all alignments: [batch].
/// Where repeated labels leave too few frames for blanks between them, the loss is infinite and its
/// gradient 0. The gradient cannot be differentiated again.
/// Throws InvalidArgument if a sequence has more labels than frames.
Tensor ctc_loss(const Tensor& logits, const Tensor& labels, const Tensor& label_lengths,
                const Tensor& logit_lengths, const CtcOptions& options = {});

struct CtcPath {
  SparseTensor labels;  ///< i64 [batch, longest].
  Tensor score;         ///< [batch], in the logits' type.
};

struct CtcGreedyOptions {
  Index blank = 0;
  bool merge_repeated = true;  ///< Neighbouring frames of one class give one label.
};

/// The likeliest class of each frame, the first of ties, less the blanks. The score is the sum of
/// their logits.
CtcPath ctc_greedy_decode(const Tensor& logits, const Tensor& lengths,
                          const CtcGreedyOptions& options = {});

struct CtcBeamOptions {
  Index blank = 0;
  Index width = 100;  ///< The prefixes that are kept from frame to frame.
  Index paths = 1;
};

/// The likeliest label sequences, best first, scored by the log of their probability over the
/// alignments that stayed in the beam. Where there are fewer, the rest are empty and score -inf.
/// Throws InvalidArgument unless 1 <= paths <= width.
std::vector<CtcPath> ctc_beam_decode(const Tensor& logits, const Tensor& lengths,
                                     const CtcBeamOptions& options = {});

}  // namespace molweave
