// The packed matrix product. Included once per instruction set, by kernels.cpp.
//
// A tile of kTileRows rows by one panel of columns stays in registers while the inner axis goes
// by. Its rows of A stay in the L1 cache across the panels; a block of B stays in L2 across the
// tiles. Between blocks of the inner axis, the sums pause in the result and then carry on, so
// that no block size or tile shape changes a bit.
#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace molweave::detail::HWY_NAMESPACE {

// x86 has 16 vector registers before AVX-512: room for 6 x 2 sums. With 32 there is room for 6 x 4.
inline constexpr int kPanelVectors = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4 ? 2 : 4;
inline constexpr Index kMaxInnerBlock = 320;

template <class T>
inline constexpr Index kPanelWidth = kPanelVectors* kLanes<hn::ScalableTag<T>>;

// Writes a transposed B's `columns` runs of `rows` elements as rows of a panel.
template <class T>
void transpose_into_panel(const T* from, Index stride, Index rows, Index columns, T* to) {
  Index row = 0;
#if HWY_TARGET != HWY_SCALAR
  if constexpr (sizeof(T) == 4) {
    const hn::Full128<T> d;
    for (; row + 4 <= rows && columns % 4 == 0; row += 4) {
      for (Index column = 0; column < columns; column += 4) {
        const auto run = [&](Index i)
                             HWY_ATTR { return hn::LoadU(d, from + (column + i) * stride + row); };
        const auto even_low = hn::InterleaveLower(d, run(0), run(2));
        const auto even_high = hn::InterleaveUpper(d, run(0), run(2));
        const auto odd_low = hn::InterleaveLower(d, run(1), run(3));
        const auto odd_high = hn::InterleaveUpper(d, run(1), run(3));
        T* out = to + row * kPanelWidth<T> + column;
        hn::StoreU(hn::InterleaveLower(d, even_low, odd_low), d, out);
        hn::StoreU(hn::InterleaveUpper(d, even_low, odd_low), d, out + kPanelWidth<T>);
        hn::StoreU(hn::InterleaveLower(d, even_high, odd_high), d, out + 2 * kPanelWidth<T>);
        hn::StoreU(hn::InterleaveUpper(d, even_high, odd_high), d, out + 3 * kPanelWidth<T>);
      }
    }
  }
#endif
  for (; row < rows; ++row) {
    for (Index column = 0; column < columns; ++column) {
      to[row * kPanelWidth<T> + column] = from[column * stride + row];
    }
  }
}

// Reads B in the order of its memory.
template <class T>
void pack(const MatrixView& b, void* packed) {
  constexpr Index kWidth = kPanelWidth<T>;
  const T* from = static_cast<const T*>(b.data);
  T* to = static_cast<T*>(packed);
  const Index whole = b.columns / kWidth * kWidth;
  if (whole < b.columns) std::memset(to + whole * b.rows, 0, b.rows * kWidth * sizeof(T));
  if (b.column_stride != 1) {
    for (Index column = 0; column < b.columns; column += kWidth) {
      transpose_into_panel(from + column * b.column_stride, b.column_stride, b.rows,
                           HWY_MIN(kWidth, b.columns - column), to + column * b.rows);
    }
    return;
  }
  for (Index row = 0; row < b.rows; ++row, from += b.row_stride, to += kWidth) {
    for (Index column = 0; column < whole; column += kWidth) {
      std::memcpy(to + column * b.rows, from + column, kWidth * sizeof(T));
    }
    std::memcpy(to + whole * b.rows, from + whole, (b.columns - whole) * sizeof(T));
  }
}

// One tile over one block of the inner axis.
template <class T>
struct Tile {
  const T* a;
  Index a_row_stride;
  Index a_column_stride;
  Index depth;
  const T* b;
  T* out;
  Index out_row_stride;
  bool resume;    // Earlier blocks have left sums in `out`.
  const T* bias;  // These two are set for the last block only.
  bool rectify;
};

template <class T, int kRows, int kVectors>
HWY_NOINLINE void multiply_tile(const Tile<T>& tile) {
  using D = hn::ScalableTag<T>;
  constexpr Index kStep = kLanes<D>;
  const D d;
  T* out = tile.out;
  const Index out_stride = tile.out_row_stride;

  hn::Vec<D> sums[kRows][kVectors];
  MOLWEAVE_UNROLL for (int r = 0; r < kRows; ++r) {
    MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) {
      const T* from = out + r * out_stride + v * kStep;
      sums[r][v] = tile.resume ? hn::LoadU(d, from) : hn::Zero(d);
      __builtin_prefetch(from + kStep - 1, 1);
    }
  }

  const T* a = tile.a;
  const T* b = tile.b;
  const Index row_stride = tile.a_row_stride;
  const Index column_stride = tile.a_column_stride;
  _Pragma("GCC unroll 4") for (Index k = tile.depth; k > 0; --k) {
    hn::Vec<D> row_of_b[kVectors];
    MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) row_of_b[v] = hn::Load(d, b + v * kStep);
    MOLWEAVE_UNROLL for (int r = 0; r < kRows; ++r) {
      const auto factor = hn::Set(d, a[r * row_stride]);
      MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) {
        sums[r][v] = hn::MulAdd(factor, row_of_b[v], sums[r][v]);
      }
    }
    a += column_stride;
    b += kPanelWidth<T>;
  }

  const T* bias = tile.bias;
  const bool rectify = tile.rectify;
  MOLWEAVE_UNROLL for (int r = 0; r < kRows; ++r) {
    MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) {
      const auto sum = bias ? hn::Add(sums[r][v], hn::LoadU(d, bias + v * kStep)) : sums[r][v];
      hn::StoreU(rectify ? rectified(d, sum) : sum, d, out + r * out_stride + v * kStep);
    }
  }
}

// Picks the smallest tile that covers `rows` and `columns`.
template <class T, int kRows = kTileRows, int kVectors = kPanelVectors>
HWY_INLINE void multiply_fitted_tile(const Tile<T>& tile, Index rows, Index columns) {
  if constexpr (kRows > 1 && kVectors == kPanelVectors) {
    if (rows < kRows) return multiply_fitted_tile<T, kRows - 1>(tile, rows, columns);
  }
  if constexpr (kVectors > 1) {
    if (columns <= (kVectors - 1) * kLanes<hn::ScalableTag<T>>) {
      return multiply_fitted_tile<T, kRows, kVectors - 1>(tile, rows, columns);
    }
  }
  multiply_tile<T, kRows, kVectors>(tile);
}

// The last panel may end inside a vector, so it is computed in a buffer of full width.
template <class T>
void multiply_edge_tile(const Tile<T>& tile, Index rows, Index columns) {
  T sums[kTileRows][kPanelWidth<T>] = {};
  T bias[kPanelWidth<T>] = {};
  const std::size_t bytes = columns * sizeof(T);
  Tile<T> staged = tile;
  staged.out = sums[0];
  staged.out_row_stride = kPanelWidth<T>;
  if (tile.bias) staged.bias = static_cast<T*>(std::memcpy(bias, tile.bias, bytes));
  for (Index r = 0; r < rows && tile.resume; ++r) {
    std::memcpy(sums[r], tile.out + r * tile.out_row_stride, bytes);
  }
  multiply_fitted_tile(staged, rows, columns);
  for (Index r = 0; r < rows; ++r) std::memcpy(tile.out + r * tile.out_row_stride, sums[r], bytes);
}

// A block of B, packed: its inner positions [k, k + depth) and columns [column, end_column).
template <class T>
struct Block {
  Index k;
  Index depth;
  Index column;
  Index end_column;
  const T* panels;
  Index panel_depth;  // The rows from one panel to the next.
};

template <class T>
Block<T> packed_block(const Product& product, Index k, Index depth, Index column,
                      Index end_column) {
  const MatrixView& b = product.b;
  if (product.packed_b != nullptr) {
    const T* panels =
        static_cast<const T*>(product.packed_b) + column * b.rows + k * kPanelWidth<T>;
    return {k, depth, column, end_column, panels, b.rows};
  }
  const T* corner = static_cast<const T*>(b.data) + k * b.row_stride + column * b.column_stride;
  pack<T>({corner, depth, end_column - column, b.row_stride, b.column_stride}, product.scratch);
  return {k, depth, column, end_column, static_cast<const T*>(product.scratch), depth};
}

// The tiles of `rows` rows from `row` on, across one block.
template <class T>
void multiply_strip(const Product& product, const Block<T>& block, Index row, Index rows) {
  const MatrixView& a = product.a;
  const bool last = block.k + block.depth == a.columns;
  const T* bias = last ? static_cast<const T*>(product.bias) : nullptr;
  Tile<T> tile{.a = static_cast<const T*>(a.data) + row * a.row_stride + block.k * a.column_stride,
               .a_row_stride = a.row_stride,
               .a_column_stride = a.column_stride,
               .depth = block.depth,
               .out_row_stride = product.b.columns,
               .resume = block.k > 0,
               .rectify = last && product.activation == Activation::kRelu};
  for (Index column = block.column; column < block.end_column; column += kPanelWidth<T>) {
    tile.b = block.panels + (column - block.column) * block.panel_depth;
    tile.out = static_cast<T*>(product.out) + row * product.b.columns + column;
    tile.bias = bias ? bias + column : nullptr;
    if (block.end_column - column >= kPanelWidth<T>) {
      multiply_fitted_tile(tile, rows, kPanelWidth<T>);
    } else {
      multiply_edge_tile(tile, rows, block.end_column - column);
    }
  }
}

template <class T>
void multiply_rows(const Product& product, Index begin, Index end) {
  constexpr Index kBlockColumns = kProductScratchBytes / (kMaxInnerBlock * sizeof(T));
  static_assert(kBlockColumns % kPanelWidth<T> == 0);
  const Index inner = product.b.rows;
  const Index blocks = HWY_MAX((inner + kMaxInnerBlock - 1) / kMaxInnerBlock, Index{1});
  for (Index column = 0; column < product.b.columns; column += kBlockColumns) {
    for (Index number = 0; number < blocks; ++number) {
      const Index k = inner * number / blocks;
      const Block<T> block = packed_block<T>(product, k, inner * (number + 1) / blocks - k, column,
                                             HWY_MIN(column + kBlockColumns, product.b.columns));
      for (Index row = begin; row < end; row += kTileRows) {
        multiply_strip(product, block, row, HWY_MIN(kTileRows, end - row));
      }
    }
  }
}

}  // namespace molweave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
