// Vector helpers that all kernels share. Highway compiles this file once per instruction set.
#if defined(MOLWEAVE_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef MOLWEAVE_VECTORS_INL_H
#undef MOLWEAVE_VECTORS_INL_H
#else
#define MOLWEAVE_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include <cstring>

#include "kernels/kernels.h"

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define MOLWEAVE_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace molweave::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
inline constexpr Index kLanes = static_cast<Index>(hn::MaxLanes(D()));

/// Tails go through a padded vector, so that they get the same arithmetic as all other elements.
template <class D>
HWY_INLINE hn::Vec<D> load_up_to(D d, const hn::TFromD<D>* from, Index count) {
  if (HWY_LIKELY(count >= kLanes<D>)) return hn::LoadU(d, from);
  hn::TFromD<D> lanes[kLanes<D>];
  for (Index i = 0; i < kLanes<D>; ++i) lanes[i] = i < count ? from[i] : 0;
  return hn::LoadU(d, lanes);
}

template <class D>
HWY_INLINE void store_up_to(hn::Vec<D> v, D d, hn::TFromD<D>* to, Index count) {
  if (HWY_LIKELY(count >= kLanes<D>)) return hn::StoreU(v, d, to);
  hn::TFromD<D> lanes[kLanes<D>];
  hn::StoreU(v, d, lanes);
  for (Index i = 0; i < count; ++i) to[i] = lanes[i];
}

/// Written with a comparison, because Max would lose NaN.
template <class D>
HWY_INLINE hn::Vec<D> rectified(D d, hn::Vec<D> x) {
  return hn::IfThenZeroElse(hn::Lt(x, hn::Zero(d)), x);
}

template <Reduction kReduction, class V>
HWY_INLINE V combined(V total, V x) {
  if constexpr (kReduction == Reduction::kSum) return hn::Add(total, x);
  if constexpr (kReduction == Reduction::kProduct) return hn::Mul(total, x);
  if constexpr (kReduction == Reduction::kSubtract) return hn::Sub(total, x);
  if constexpr (kReduction == Reduction::kLast) return x;
  auto replace = kReduction == Reduction::kMax ? hn::Gt(x, total) : hn::Lt(x, total);
  // Once `total` is NaN no comparison replaces it.
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) replace = hn::Or(replace, hn::IsNaN(x));
  return hn::IfThenElse(replace, x, total);
}

}  // namespace molweave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
