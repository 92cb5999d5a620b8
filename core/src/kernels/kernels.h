// The seam between ops and the code that computes them.
//
// Ops check their arguments, allocate results and divide the work among threads. Kernels trust
// their arguments and run on one thread. There is a table of them for each instruction set and
// type.
#pragma once

#include <limits>
#include <span>

#include "molweave/core/detail/adam_step.h"
#include "molweave/core/detail/cbow_steps.h"
#include "molweave/core/elementwise.h"
#include "molweave/core/tensor.h"

namespace molweave::detail {

enum class UnaryOp : std::uint8_t {
  kExp,
  kLog,
  kSqrt,
  kTanh,
  kSigmoid,
  kSoftplus,
  kShiftedSoftplus,
  kErf,
  kRelu
};

enum class BinaryOp : std::uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kWherePositive,  // a where b > 0, else 0.
  kTanhSlope,      // a times the derivative of tanh where its value is b.
  kShiftedSoftplusSlope,
  kSame,  // 1 where a == b or both are NaN, else 0.
};

/// The last two are for scattering only.
enum class Reduction : std::uint8_t { kSum, kProduct, kMax, kMin, kSubtract, kLast };

template <class T>
constexpr T identity_of(Reduction reduction) {
  using Limits = std::numeric_limits<T>;
  constexpr bool kFloat = Limits::has_infinity;
  if (reduction == Reduction::kMax)
    return kFloat ? static_cast<T>(-Limits::infinity()) : Limits::min();
  if (reduction == Reduction::kMin) return kFloat ? Limits::infinity() : Limits::max();
  return reduction == Reduction::kProduct ? 1 : 0;
}

/// Elements in a row, or one element that stands for all of them.
struct Operand {
  const void* data;
  bool repeated;
};

/// Element (row, column) is data[row * row_stride + column * column_stride].
struct MatrixView {
  const void* data;
  Index rows;
  Index columns;
  Index row_stride;
  Index column_stride;
};

/// Room for one packed block of a product's right-hand operand; most of an L2 cache.
inline constexpr Index kProductScratchBytes = 400 << 10;

/// out = a * b + bias, and ReLU of that if `activation` is kRelu.
struct Product {
  MatrixView a;
  MatrixView b;
  const void*
      packed_b;  // What Kernels::pack made of b. If null, b is packed piecemeal in `scratch`.
  void* scratch;
  const void* bias;  // May be null.
  Activation activation;
  void* out;
};

/// Result row r takes in table[rows[j]] for j from offsets[r] up to offsets[r + 1].
struct RowSource {
  const void* table;
  const Id* rows;  // Null stands for 0, 1, 2, ...
  const Id* offsets;
};

/// A row that takes in nothing gets the reduction's identity.
struct RowReduction {
  Reduction reduction;
  std::span<const RowSource> sources;
  Index width;
  Activation activation;
  void* out;
};

/// Result row r sums a[a_rows[i]] * b[b_rows[i]] over the links i = order[j], for j from offsets[r]
/// up to offsets[r + 1]. Where b or the result is narrower than a, each of its columns stands for
/// a group of a's.
struct RowProducts {
  const void* a;
  const Id* a_rows;
  Index a_width;
  const void* b;
  const Id* b_rows;
  Index b_width;
  const Id* order;  // Null stands for 0, 1, 2, ...
  const Id* offsets;
  void* out;
  Index out_width;
};

/// Rows of `width` elements, one for each id.
struct RowMove {
  const void* from;
  std::span<const Id> ids;
  Index width;
  void* to;
};

struct IndexSurvey {
  Index lowest;
  Index highest;
  bool sorted;
};

struct AdamArrays {
  void* value;
  void* mean;
  void* square;
  const void* grad;
};

/// Each kernel computes the elements or rows from `begin` up to `end`.
struct Kernels {
  void (*reduce_rows)(const RowReduction&, Index begin, Index end) = nullptr;

  /// to[i] = from[ids[i]].
  void (*gather_rows)(const RowMove&, Index begin, Index end) = nullptr;
  /// `to` is an array of byte pointers: from[i] is written at to[ids[i]], which then moves on.
  void (*deal_rows)(const RowMove&, Index begin, Index end) = nullptr;
  /// Combines from[i] into to[ids[i]], in order. Here the range is one of ids, not of positions.
  void (*scatter_rows)(Reduction, const RowMove&, Index begin, Index end) = nullptr;

  /// For i32 and i64 only. The range is not empty.
  IndexSurvey (*survey)(const void* indices, Index begin, Index end) = nullptr;

  // The rest is there for f32 and f64 only.
  void (*unary)(UnaryOp, const void* x, void* out, Index begin, Index end) = nullptr;
  void (*binary)(BinaryOp, Operand a, Operand b, void* out, Index begin, Index end) = nullptr;
  void (*sum_products)(const RowProducts&, Index begin, Index end) = nullptr;
  void (*adam)(const AdamArrays&, const AdamCoefficients&, Index begin, Index end) = nullptr;
  /// Into panels of panel_width columns, each of them row-major and padded with zeros.
  void (*pack)(const MatrixView& b, void* packed) = nullptr;
  void (*multiply_rows)(const Product&, Index begin, Index end) = nullptr;
  Index panel_width = 0;

  /// For f32 only.
  void (*cbow)(const CbowSteps&) = nullptr;
};

/// The rows that the product's kernel computes together.
inline constexpr Index kTileRows = 6;

/// The kernels of the instruction set in use, for any type but bool.
const Kernels& kernels_for(DType dtype);

}  // namespace molweave::detail
