#include "molweave/core/matmul.h"

#include "checks.h"
#include "kernels/kernels.h"
#include "masks.h"
#include "molweave/core/detail/memory.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/core/reduce.h"
#include "molweave/core/runtime.h"
#include "molweave/core/tape.h"
#include "tensor_access.h"

namespace molweave {
namespace detail {

// A right-hand operand in the layout of one set of kernels.
class PackedMatrix {
 public:
  PackedMatrix(const MatrixView& b, DType dtype, const Kernels& kernels) : kernels_(&kernels) {
    const Index panels = (b.columns + kernels.panel_width - 1) / kernels.panel_width;
    panels_ = Tensor::uninitialized({panels, b.rows, kernels.panel_width}, dtype);
    kernels.pack(b, mutable_bytes_of(panels_));
  }

  bool is_for(const Kernels& kernels) const { return kernels_ == &kernels; }
  const void* data() const { return bytes_of(panels_); }

 private:
  const Kernels* kernels_;
  Tensor panels_;
};

}  // namespace detail

namespace {

using detail::Kernels;
using detail::kTileRows;
using detail::MatrixView;
using detail::PackedMatrix;

MatrixView view_of(const Tensor& matrix, bool transposed) {
  const Index rows = matrix.dim(0);
  const Index columns = matrix.dim(1);
  const void* data = detail::bytes_of(matrix);
  return transposed ? MatrixView{data, columns, rows, 1, columns}
                    : MatrixView{data, rows, columns, columns, 1};
}

// Each thread packs B for itself, into memory that stays in its own core's cache.
void* this_threads_scratch() {
  thread_local const std::shared_ptr<void> scratch = detail::allocate(detail::kProductScratchBytes);
  return scratch.get();
}

// Every task reads all of B, and may have to pack it, so there is at most one for each thread.
void run_product(const Kernels& kernels, const detail::Product& product) {
  constexpr Index kMultiplyAddsPerTask = 2 << 20;
  const Index rows = product.a.rows;
  const Index tiles = (rows + kTileRows - 1) / kTileRows;
  const Index worthwhile =
      std::min(tiles, rows * product.b.rows / (1 + kMultiplyAddsPerTask / product.b.columns));
  const Index tasks = worthwhile > 1 ? std::min<Index>(worthwhile, thread_count()) : 1;
  detail::parallel_for(tasks, 1, [&](Index begin, Index end) {
    detail::Product own = product;
    if (own.packed_b == nullptr) own.scratch = this_threads_scratch();
    kernels.multiply_rows(own, tiles * begin / tasks * kTileRows,
                          std::min(tiles * end / tasks * kTileRows, rows));
  });
}

Tensor multiply(std::string_view op, const Tensor& a, const Tensor& b, const MatmulOptions& options,
                const std::optional<Tensor>& bias = {}, Activation activation = Activation::kNone) {
  detail::check_float(op, a);
  detail::check_same_dtype(op, a, b);
  detail::check_rank(op, "the left operand", a, 2);
  detail::check_rank(op, "the right operand", b, 2);
  const MatrixView left = view_of(a, options.transpose_a);
  const MatrixView right = view_of(b, options.transpose_b);
  if (left.columns != right.rows) {
    detail::fail<ShapeError>("{}: cannot multiply [{}, {}] by [{}, {}]", op, left.rows,
                             left.columns, right.rows, right.columns);
  }
  if (bias) {
    detail::check_same_dtype(op, a, *bias);
    detail::check_shape(op, "the bias", *bias, {right.columns});
  }

  Tensor result = detail::allocate_result(op, {left.rows, right.columns}, a.dtype());
  if (result.size() == 0) return result;
  const Kernels& kernels = detail::kernels_for(a.dtype());
  const PackedMatrix* ready = options.transpose_b ? nullptr : detail::TensorAccess::packed(b);
  run_product(kernels,
              {.a = left,
               .b = right,
               .packed_b = ready != nullptr && ready->is_for(kernels) ? ready->data() : nullptr,
               .bias = bias ? detail::bytes_of(*bias) : nullptr,
               .activation = activation,
               .out = detail::mutable_bytes_of(result)});
  detail::finish_activation(activation, result);
  return result;
}

void add_product_gradients(const Tensor& a, const Tensor& b, MatmulOptions options,
                           const Tensor& grad, InputGrads& inputs) {
  const auto [ta, tb] = options;
  if (inputs.wants(0))
    inputs.add(0, ta ? matmul(b, grad, {tb, true}) : matmul(grad, b, {false, !tb}));
  if (inputs.wants(1))
    inputs.add(1, tb ? matmul(grad, a, {true, ta}) : matmul(a, grad, {!ta, false}));
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b, const MatmulOptions& options) {
  return record(multiply("matmul", a, b, options), {a, b},
                [a, b, options](const Tensor& grad, InputGrads& inputs) {
                  add_product_gradients(a, b, options, grad, inputs);
                });
}

Tensor linear(const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias,
              Activation activation) {
  return record(multiply("linear", x, weight, {}, bias, activation),
                {x, weight, bias.value_or(Tensor())},
                [x, weight, activation](const Tensor& grad, const Tensor& y, InputGrads& inputs) {
                  const Tensor before = detail::undo_activation(activation, grad, y);
                  add_product_gradients(x, weight, {}, before, inputs);
                  if (inputs.wants(2)) inputs.add(2, sum(before, 0));
                });
}

Tensor prepack(const Tensor& matrix) {
  detail::check_float("prepack", matrix);
  detail::check_rank("prepack", "the matrix", matrix, 2);
  Tensor result = matrix;
  detail::TensorAccess::set_packed(
      result, std::make_shared<const PackedMatrix>(view_of(matrix, false), matrix.dtype(),
                                                   detail::kernels_for(matrix.dtype())));
  return result;
}

}  // namespace molweave
