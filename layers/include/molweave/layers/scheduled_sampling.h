// Scheduled sampling (Bengio et al., 2015): in training, a recurrent network is more and more often
// fed its own last output instead of the true one, as it will be when it generates.
#pragma once

#include <functional>

#include "molweave/core/random.h"

namespace molweave {

struct SamplingSchedule {
  /// How the chance of the true input falls, with t for the step over `steps`.
  enum class Curve : std::uint8_t {
    kLinear,          ///< 1 - t, until that is 0.
    kExponential,     ///< exp(-t).
    kInverseSigmoid,  ///< steps / (steps + exp(t)).
  };
  Curve curve = Curve::kLinear;
  double steps = 1000;
  double ceiling = 1;  ///< Scales the chance of sampling.

  /// The chance of feeding the network its own output at `step`.
  /// Throws InvalidArgument unless step >= 0, steps > 0 and the ceiling is in [0, 1].
  double probability(Index step) const;
};

/// One class for each row of `logits`, drawn by their softmax: [rows, classes] -> i32 [rows].
Tensor sample_classes(RandomKey key, const Tensor& logits);
/// bool [rows]: true with `probability`.
Tensor sample_mask(RandomKey key, Index rows, double probability);
/// With `probability` a class as by sample_classes(), else -1.
Tensor sample_ids(RandomKey key, const Tensor& logits, double probability);

/// The embedding form. Row i is table[ids[i]], or where that id is negative, true_inputs[i].
/// Throws RangeError for an id past the table.
Tensor scheduled_embedding_mix(const Tensor& ids, const Tensor& true_inputs, const Tensor& table);

/// The output form. Row i is outputs[i] where the bool `mask` is true, else true_inputs[i].
/// `to_input`, if given, converts the chosen outputs.
Tensor scheduled_output_mix(const Tensor& mask, const Tensor& outputs, const Tensor& true_inputs,
                            const std::function<Tensor(const Tensor&)>& to_input = {});

}  // namespace molweave
