#include "molweave/layers/sequences.h"

#include "molweave/core/detail/fail.h"
#include "molweave/core/matmul.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"

namespace molweave {

GruCell::GruCell(const Scope& scope, const GruOptions& options)
    : width_(options.width),
      input_(scope / "input",
             {.inputs = options.inputs, .outputs = 3 * width_, .initializer = glorot_uniform()}),
      state_(scope / "state",
             {.inputs = width_, .outputs = 3 * width_, .initializer = orthogonal()}) {}

Tensor GruCell::operator()(const Context& context, const Tensor& input, const Tensor& state) const {
  const Tensor x = input_(context, input);
  const Tensor h = state_(context, state);
  if (x.shape() != h.shape()) {
    detail::fail<ShapeError>("GruCell: {} rows of input for {} of state", input.dim(0),
                             state.dim(0));
  }
  const auto part = [&](const Tensor& parts, Index first, Index end) {
    return slice(parts, 1, first * width_, end * width_);
  };
  const Tensor gates = sigmoid(part(x + h, 0, 2));
  const Tensor proposal = tanh(part(x, 2, 3) + part(gates, 0, 1) * part(h, 2, 3));
  return proposal + part(gates, 1, 2) * (state - proposal);
}

Conv1d::Conv1d(const Scope& scope, const Conv1dOptions& options) : options_(options) {
  if (std::min(options.size, options.dilation) < 1 ||
      std::max(options.size, options.dilation) > 1 << 20) {
    detail::fail<InvalidArgument>("Conv1d: size {} and dilation {} must be 1 to 2^20", options.size,
                                  options.dilation);
  }
  kernel_ = scope.parameter("kernel", {options.size, options.inputs, options.outputs},
                            options.initializer);
  bias_ = scope.parameter("bias", {options.outputs}, constant(0));
}

// Each position's window is laid out as one row, which the kernel multiplies.
Tensor Conv1d::operator()(const Context& context, const Tensor& x,
                          const Segments& sequences) const {
  const Index positions = sequences.size();
  if (x.shape() != Shape{positions, options_.inputs}) {
    detail::fail<ShapeError>("Conv1d: shape {} is not [{}, {}]", to_string(x.shape()), positions,
                             options_.inputs);
  }
  if (!sequences.is_sorted())
    detail::fail<OrderError>("Conv1d: the sequences' positions are interleaved");
  const std::span<const Id> sequence = sequences.ids();
  std::vector<Id> sources;
  std::vector<Id> filled;
  for (Index position = 0; position < positions; ++position) {
    for (Index k = 0; k < options_.size; ++k) {
      const Index from = position + (k - (options_.size - 1) / 2) * options_.dilation;
      filled.push_back(from >= 0 && from < positions && sequence[from] == sequence[position] ? 1
                                                                                             : 0);
      if (filled.back() == 1) sources.push_back(static_cast<Id>(from));
    }
  }
  const Tensor windows = gather_sum(
      {{x, {Segments::unsorted(std::move(sources), positions), Segments::from_sizes(filled)}}});
  const Index window = options_.size * options_.inputs;
  return linear(reshape(windows, {positions, window}),
                reshape(context[kernel_], {window, options_.outputs}), context[bias_],
                options_.activation);
}

}  // namespace molweave
