// The Weave network's layers. Kearnes et al., 2016.
#pragma once

#include "molweave/core/atom_pairs.h"
#include "molweave/layers/dense.h"

namespace molweave {

struct WeaveOptions {
  Index atom_inputs = 0;
  Index pair_inputs = 0;
  Index atom_outputs = 48;
  Index pair_outputs = 48;
  /// The widths of the four paths.
  Index atom_to_atom = 48;
  Index pair_to_atom = 48;
  Index atom_to_pair = 48;
  Index pair_to_pair = 48;
  bool update_pairs = true;  ///< If not, pairs pass through unchanged, as suits a last layer.
  bool batch_norm = true;
  Activation activation = Activation::kRelu;
};

struct WeaveState {
  Tensor atoms;  ///< [atoms, width].
  Tensor pairs;  ///< [pairs, width].
};

/// Atoms and pairs of atoms update each other. With each f a linear layer, its batch normalization
/// and the activation:
///
///     A'(a)    = f_atoms([f_atom_to_atom(A(a)) | sum over b of f_pair_to_atom(P(a, b))])
///     P'(a, b) = f_pairs([f_atom_to_pair([A(a) | A(b)]) + f_atom_to_pair([A(b) | A(a)]) |
///                         f_pair_to_pair(P(a, b))])
class WeaveLayer {
 public:
  WeaveLayer(const Scope& scope, const WeaveOptions& options);

  WeaveState operator()(const Context& context, const WeaveState& state,
                        const AtomPairs& pairs) const;

 private:
  struct PairUpdate {
    ParameterId weight;  // These three are f_atom_to_pair.
    ParameterId bias;
    std::optional<BatchNorm> norm;
    Linear pair_to_pair;
    Linear pairs;
  };

  Tensor updated_pairs(const Context& context, const WeaveState& state,
                       const AtomPairs& pairs) const;

  Activation activation_;
  Linear atom_to_atom_;
  Linear pair_to_atom_;
  Linear atoms_;
  std::optional<PairUpdate> update_;
};

inline constexpr Index kHistogramBins = 11;

/// Shares each element among 11 fuzzy bins that cover a standard normal distribution:
/// [rows, width] -> [rows, 11 * width], bin by bin. An element's shares add up to 1, and one of any
/// size falls in the outermost bin on its side.
Tensor gaussian_histogram(const Tensor& x);

struct WeaveGatherOptions {
  Index width = 0;
  bool histogram = true;  ///< Sum each feature's gaussian_histogram(), not the feature itself.
  bool compress =
      true;  ///< Then map the histograms back to `width`, by the linear layer "compress".
  Activation activation = Activation::kTanh;  ///< Of that layer.
};

/// Weave's readout.
class WeaveGather {
 public:
  WeaveGather(const Scope& scope, const WeaveGatherOptions& options);

  /// [atoms, width] -> [molecules, width]; or [molecules, width * 11], feature by feature, for
  /// histograms that are not compressed.
  Tensor operator()(const Context& context, const Tensor& atoms, const Segments& atom_split) const;
  /// What follows the sum, for gaussian_histogram()s that were pooled in another way.
  Tensor finish(const Context& context, const Tensor& pooled) const;

 private:
  bool histogram_;
  std::optional<Linear> compress_;
};

}  // namespace molweave
