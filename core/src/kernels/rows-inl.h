// Kernels that combine rows of tables. Included once per instruction set, by kernels.cpp.
#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace molweave::detail::HWY_NAMESPACE {

// Works on kVectors vectors of columns at a time. The last block overlaps the one before it
// instead of being shorter, so every column is computed by the same instructions.
template <Reduction kReduction, class D, int kVectors>
void reduce_in_blocks(const RowReduction& job, Index begin, Index end) {
  using T = hn::TFromD<D>;
  constexpr Index kBlock = kVectors * kLanes<D>;
  const D d;
  const Index width = job.width;
  const std::span<const RowSource> sources = job.sources;
  const bool rectify = job.activation == Activation::kRelu;
  T* out = static_cast<T*>(job.out);
  for (Index row = begin; row < end; ++row) {
    for (Index next = 0; next < width; next += kBlock) {
      const Index column = HWY_MIN(next, width - kBlock);
      hn::Vec<D> totals[kVectors];
      MOLWEAVE_UNROLL for (auto& total : totals) total = hn::Set(d, identity_of<T>(kReduction));
      for (const RowSource& source : sources) {
        for (Index j = source.offsets[row]; j < source.offsets[row + 1]; ++j) {
          const T* from = static_cast<const T*>(source.table) +
                          (source.rows ? source.rows[j] : j) * width + column;
          MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) {
            totals[v] = combined<kReduction>(totals[v], hn::LoadU(d, from + v * kLanes<D>));
          }
        }
      }
      MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) {
        hn::StoreU(rectify ? rectified(d, totals[v]) : totals[v], d,
                   out + row * width + column + v * kLanes<D>);
      }
    }
  }
}

template <class T, Reduction kReduction>
void reduce_fitted(const RowReduction& job, Index begin, Index end) {
  using Full = hn::ScalableTag<T>;
  using Narrow = hn::CappedTag<T, 16 / sizeof(T)>;
  if (job.width >= 8 * kLanes<Full>) return reduce_in_blocks<kReduction, Full, 8>(job, begin, end);
  if (job.width >= 2 * kLanes<Full>) return reduce_in_blocks<kReduction, Full, 2>(job, begin, end);
  if (job.width >= kLanes<Narrow>) return reduce_in_blocks<kReduction, Narrow, 1>(job, begin, end);
  reduce_in_blocks<kReduction, hn::CappedTag<T, 1>, 1>(job, begin, end);
}

template <class T>
void reduce_rows(const RowReduction& job, Index begin, Index end) {
  switch (job.reduction) {
    case Reduction::kSum: return reduce_fitted<T, Reduction::kSum>(job, begin, end);
    case Reduction::kProduct: return reduce_fitted<T, Reduction::kProduct>(job, begin, end);
    case Reduction::kMax: return reduce_fitted<T, Reduction::kMax>(job, begin, end);
    case Reduction::kMin: return reduce_fitted<T, Reduction::kMin>(job, begin, end);
    default: return;
  }
}

}  // namespace molweave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
