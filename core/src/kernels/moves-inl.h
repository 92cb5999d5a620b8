// Kernels that move rows by index, and that read indices. Included once per instruction set, by
// kernels.cpp.
#include "kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace molweave::detail::HWY_NAMESPACE {

// Rows are asked for this many ahead of their use, since no processor can guess an index.
inline constexpr Index kRowsAhead = 16;

template <class T>
HWY_INLINE void prefetch_row(const T* row, Index width) {
  constexpr Index kLine = 64 / sizeof(T);
  for (Index i = 0; i < HWY_MIN(width, 8 * kLine); i += kLine) __builtin_prefetch(row + i);
}

template <class T>
HWY_INLINE void copy_row(const T* from, Index width, T* to) {
  const hn::ScalableTag<T> d;
  constexpr Index kStep = kLanes<decltype(d)>;
  if (width * sizeof(T) >= 512) {  // The library's copy aligns its stores.
    std::memcpy(to, from, width * sizeof(T));
    return;
  }
  if (width < kStep) {
    for (Index i = 0; i < width; ++i) to[i] = from[i];
    return;
  }
  for (Index i = 0; i < width - kStep; i += kStep) hn::StoreU(hn::LoadU(d, from + i), d, to + i);
  hn::StoreU(hn::LoadU(d, from + width - kStep), d, to + width - kStep);
}

template <class T>
void gather_rows(const RowMove& job, Index begin, Index end) {
  const T* table = static_cast<const T*>(job.from);
  const Id* ids = job.ids.data();
  T* out = static_cast<T*>(job.to);
  const Index width = job.width;
  if (width == 1) {
    for (Index i = begin; i < end; ++i) out[i] = table[ids[i]];
    return;
  }
  for (Index i = begin; i < end; ++i) {
    if (i + kRowsAhead < end) prefetch_row(table + ids[i + kRowsAhead] * width, width);
    copy_row(table + ids[i] * width, width, out + i * width);
  }
}

template <class T>
void deal_rows(const RowMove& job, Index begin, Index end) {
  const T* rows = static_cast<const T*>(job.from);
  const Id* ids = job.ids.data();
  auto** cursors = static_cast<std::byte**>(job.to);
  const Index width = job.width;
  if (width == 1) {
    for (Index i = begin; i < end; ++i) {
      *reinterpret_cast<T*>(cursors[ids[i]]) = rows[i];
      cursors[ids[i]] += sizeof(T);
    }
    return;
  }
  for (Index i = begin; i < end; ++i) {
    std::byte* to = cursors[ids[i]];
    cursors[ids[i]] = to + width * sizeof(T);
    copy_row(rows + i * width, width, reinterpret_cast<T*>(to));
  }
}

// Writes the positions from `begin` up to `end` whose ids are in [low, high), and counts them.
// There is no branch on an id, which would be mispredicted half of the time.
HWY_INLINE Index own_positions(const Id* ids, Id begin, Id end, Id low, Id high, Id* positions) {
  Index count = 0;
  for (Id i = begin; i < end; ++i) {
    positions[count] = i;
    count += static_cast<unsigned>(ids[i] - low) < static_cast<unsigned>(high - low) ? 1 : 0;
  }
  return count;
}

template <Reduction kReduction, class D>
HWY_INLINE void combine_into(D d, const hn::TFromD<D>* from, hn::TFromD<D>* to) {
  hn::StoreU(combined<kReduction>(hn::LoadU(d, to), hn::LoadU(d, from)), d, to);
}

template <class T, Reduction kReduction>
void scatter_with(const RowMove& job, Index low, Index high) {
  constexpr Index kBatch = 2048;
  const hn::ScalableTag<T> d;
  const hn::CappedTag<T, 1> one;
  constexpr Index kStep = kLanes<decltype(d)>;
  const T* data = static_cast<const T*>(job.from);
  const Id* ids = job.ids.data();
  T* out = static_cast<T*>(job.to);
  const Index width = job.width;
  Id positions[kBatch + kRowsAhead];
  for (Index first = 0; first < std::ssize(job.ids); first += kBatch) {
    const Index count = own_positions(ids, first, HWY_MIN(first + kBatch, std::ssize(job.ids)), low,
                                      high, positions);
    for (Index n = count; n < count + kRowsAhead; ++n) positions[n] = static_cast<Id>(first);
    if (width == 1) {
      for (Index n = 0; n < count; ++n) {
        __builtin_prefetch(out + ids[positions[n + kRowsAhead]]);
        combine_into<kReduction>(one, data + positions[n], out + ids[positions[n]]);
      }
      continue;
    }
    for (Index n = 0; n < count; ++n) {
      prefetch_row(out + ids[positions[n + kRowsAhead]] * width, width);
      prefetch_row(data + positions[n + kRowsAhead] * width, width);
      const T* from = data + positions[n] * width;
      T* to = out + ids[positions[n]] * width;
      if constexpr (kReduction == Reduction::kLast) {
        copy_row(from, width, to);
        continue;
      }
      Index i = 0;
      for (; i + kStep <= width; i += kStep) combine_into<kReduction>(d, from + i, to + i);
      for (; i < width; ++i) combine_into<kReduction>(one, from + i, to + i);
    }
  }
}

template <class T>
void scatter_rows(Reduction reduction, const RowMove& job, Index low, Index high) {
  switch (reduction) {
    case Reduction::kSum: return scatter_with<T, Reduction::kSum>(job, low, high);
    case Reduction::kProduct: return scatter_with<T, Reduction::kProduct>(job, low, high);
    case Reduction::kMax: return scatter_with<T, Reduction::kMax>(job, low, high);
    case Reduction::kMin: return scatter_with<T, Reduction::kMin>(job, low, high);
    case Reduction::kSubtract: return scatter_with<T, Reduction::kSubtract>(job, low, high);
    case Reduction::kLast: return scatter_with<T, Reduction::kLast>(job, low, high);
  }
}

// A plain loop, which the compiler vectorizes for each instruction set.
template <class T>
IndexSurvey survey(const void* indices, Index begin, Index end) {
  const T* x = static_cast<const T*>(indices);
  T lowest = x[begin];
  T highest = x[begin];
  T drops = 0;
  for (Index i = begin + 1; i < end; ++i) {
    lowest = HWY_MIN(lowest, x[i]);
    highest = HWY_MAX(highest, x[i]);
    drops |= x[i] < x[i - 1] ? 1 : 0;
  }
  return {lowest, highest, drops == 0};
}

}  // namespace molweave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
