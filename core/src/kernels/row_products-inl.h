// Kernels that sum products of gathered rows. Included once per instruction set, by kernels.cpp.
#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace molweave::detail::HWY_NAMESPACE {

// Each group of `span` columns is covered by blocks of kVectors vectors, the last of which overlaps
// the one before it. With kNarrowB, b has one factor for a whole group.
template <class D, int kVectors, bool kNarrowB>
void sum_products_in_blocks(const RowProducts& job, Index span, Index begin, Index end) {
  using T = hn::TFromD<D>;
  constexpr Index kBlock = kVectors * kLanes<D>;
  const D d;
  const RowProducts own = job;  // Stores cannot alias a local.
  for (Index row = begin; row < end; ++row) {
    for (Index group = 0; group * span < own.a_width; ++group) {
      for (Index next = 0; next < span; next += kBlock) {
        const Index column = group * span + HWY_MIN(next, span - kBlock);
        hn::Vec<D> totals[kVectors];
        MOLWEAVE_UNROLL for (auto& total : totals) total = hn::Zero(d);
        for (Index j = own.offsets[row]; j < own.offsets[row + 1]; ++j) {
          const Index link = own.order ? own.order[j] : j;
          const T* a = static_cast<const T*>(own.a) + own.a_rows[link] * own.a_width + column;
          const T* b = static_cast<const T*>(own.b) + own.b_rows[link] * own.b_width;
          MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) {
            const auto factor =
                kNarrowB ? hn::Set(d, b[group]) : hn::LoadU(d, b + column + v * kLanes<D>);
            totals[v] = hn::MulAdd(hn::LoadU(d, a + v * kLanes<D>), factor, totals[v]);
          }
        }
        T* out = static_cast<T*>(own.out) + row * own.a_width + column;
        MOLWEAVE_UNROLL for (int v = 0; v < kVectors; ++v) {
          hn::StoreU(totals[v], d, out + v * kLanes<D>);
        }
      }
    }
  }
}

template <class T, bool kNarrowB>
void sum_products_fitted(const RowProducts& job, Index span, Index begin, Index end) {
  using Full = hn::ScalableTag<T>;
  if (span >= 8 * kLanes<Full>)
    return sum_products_in_blocks<Full, 8, kNarrowB>(job, span, begin, end);
  if (span >= 2 * kLanes<Full>)
    return sum_products_in_blocks<Full, 2, kNarrowB>(job, span, begin, end);
  sum_products_in_blocks<hn::CappedTag<T, 1>, 1, kNarrowB>(job, span, begin, end);
}

template <class T>
void sum_dots(const RowProducts& job, Index begin, Index end) {
  const hn::ScalableTag<T> d;
  const Index span = job.a_width / job.out_width;
  for (Index row = begin; row < end; ++row) {
    for (Index group = 0; group < job.out_width; ++group) {
      auto total = hn::Zero(d);
      for (Index j = job.offsets[row]; j < job.offsets[row + 1]; ++j) {
        const Index link = job.order ? job.order[j] : j;
        const T* a = static_cast<const T*>(job.a) + job.a_rows[link] * job.a_width + group * span;
        const T* b = static_cast<const T*>(job.b) + job.b_rows[link] * job.a_width + group * span;
        for (Index i = 0; i < span; i += kLanes<decltype(d)>) {
          total = hn::MulAdd(load_up_to(d, a + i, span - i), load_up_to(d, b + i, span - i), total);
        }
      }
      static_cast<T*>(job.out)[row * job.out_width + group] = hn::GetLane(hn::SumOfLanes(d, total));
    }
  }
}

template <class T>
void sum_products(const RowProducts& job, Index begin, Index end) {
  if (job.out_width < job.a_width) return sum_dots<T>(job, begin, end);
  if (job.b_width == job.a_width)
    return sum_products_fitted<T, false>(job, job.a_width, begin, end);
  sum_products_fitted<T, true>(job, job.a_width / job.b_width, begin, end);
}

}  // namespace molweave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
