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
inline constexpr Index kBlockBytesOfB = 400 << 10;

template <class T>
inline constexpr Index kPanelWidth = kPanelVectors* kLanes<hn::ScalableTag<T>>;

template <class T>
void pack_panels(const MatrixView& b, void* packed, Index begin, Index end) {
  constexpr Index kWidth = kPanelWidth<T>;
  constexpr Index kRowsAtOnce = 16;  // Reads and writes both stay in long runs.
  for (Index first_row = 0; first_row < b.rows; first_row += kRowsAtOnce) {
    const Index rows = HWY_MIN(kRowsAtOnce, b.rows - first_row);
    for (Index panel = begin; panel < end; ++panel) {
      const Index columns = HWY_MIN(kWidth, b.columns - panel * kWidth);
      const T* from = static_cast<const T*>(b.data) + first_row * b.row_stride +
                      panel * kWidth * b.column_stride;
      T* to = static_cast<T*>(packed) + (panel * b.rows + first_row) * kWidth;
      if (columns == kWidth && b.column_stride == 1) {
        for (Index row = 0; row < rows; ++row) {
          std::memcpy(to + row * kWidth, from + row * b.row_stride, kWidth * sizeof(T));
        }
        continue;
      }
      if (columns < kWidth) std::memset(to, 0, rows * kWidth * sizeof(T));
      for (Index column = 0; column < columns; ++column) {
        for (Index row = 0; row < rows; ++row) {
          to[row * kWidth + column] = from[row * b.row_stride + column * b.column_stride];
        }
      }
    }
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
  for (Index k = tile.depth; k > 0; --k) {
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

// A transposed A has a cache line for each step of the inner axis: close it up first.
template <class T>
void close_up(Tile<T>& tile, Index rows, T* buffer) {
  for (Index k = 0; k < tile.depth; ++k) {
    const T* from = tile.a + k * tile.a_column_stride;
    if (rows == kTileRows) {
      std::memcpy(buffer + k * kTileRows, from, kTileRows * sizeof(T));
    } else {
      std::memcpy(buffer + k * kTileRows, from, rows * sizeof(T));
    }
  }
  tile.a = buffer;
  tile.a_column_stride = kTileRows;
}

// The tiles of `rows` rows from `row` on, between two columns, over inner positions [k, k_end).
template <class T>
void multiply_strip(const Product& product, Index row, Index rows, Index column, Index end_column,
                    Index k, Index k_end) {
  const MatrixView& a = product.a;
  const bool last = k_end == a.columns;
  const T* bias = last ? static_cast<const T*>(product.bias) : nullptr;
  Tile<T> tile{.a = static_cast<const T*>(a.data) + row * a.row_stride + k * a.column_stride,
               .a_row_stride = a.row_stride,
               .a_column_stride = a.column_stride,
               .depth = k_end - k,
               .out_row_stride = product.columns,
               .resume = k > 0,
               .rectify = last && product.activation == Activation::kRelu};
  T buffer[kMaxInnerBlock * kTileRows];
  if (a.column_stride != 1) close_up(tile, rows, buffer);
  for (; column < end_column; column += kPanelWidth<T>) {
    tile.b = static_cast<const T*>(product.packed_b) + column * a.columns + k * kPanelWidth<T>;
    tile.out = static_cast<T*>(product.out) + row * product.columns + column;
    tile.bias = bias ? bias + column : nullptr;
    if (end_column - column >= kPanelWidth<T>) {
      multiply_fitted_tile(tile, rows, kPanelWidth<T>);
    } else {
      multiply_edge_tile(tile, rows, end_column - column);
    }
  }
}

template <class T>
void multiply_rows(const Product& product, Index begin, Index end) {
  constexpr Index kBlockColumns = kBlockBytesOfB / (kMaxInnerBlock * sizeof(T));
  static_assert(kBlockColumns % kPanelWidth<T> == 0);
  const Index inner = product.a.columns;
  const Index blocks = HWY_MAX((inner + kMaxInnerBlock - 1) / kMaxInnerBlock, Index{1});
  for (Index column = 0; column < product.columns; column += kBlockColumns) {
    const Index end_column = HWY_MIN(column + kBlockColumns, product.columns);
    for (Index block = 0; block < blocks; ++block) {
      for (Index row = begin; row < end; row += kTileRows) {
        multiply_strip<T>(product, row, HWY_MIN(kTileRows, end - row), column, end_column,
                          inner * block / blocks, inner * (block + 1) / blocks);
      }
    }
  }
}

}  // namespace molweave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
