// Compiles the kernels once per instruction set, and chooses among them at run time.
#include "kernels/kernels.h"

#include <array>
#include <atomic>
#include <string>

#include "molweave/core/detail/fail.h"
#include "molweave/core/runtime.h"

// Only what candidates() offers is compiled. That leaves out vectors of run-time length, which
// cannot be put in arrays; machines that have them run NEON or the baseline.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/kernels.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

#include "kernels/cbow-inl.h"
#include "kernels/elementwise-inl.h"
#include "kernels/moves-inl.h"
#include "kernels/product-inl.h"
#include "kernels/row_products-inl.h"
#include "kernels/rows-inl.h"

namespace molweave::detail::HWY_NAMESPACE {

template <class T>
constexpr Kernels kernels_of() {
  Kernels kernels{.reduce_rows = reduce_rows<T>,
                  .gather_rows = gather_rows<T>,
                  .deal_rows = deal_rows<T>,
                  .scatter_rows = scatter_rows<T>};
  if constexpr (std::is_floating_point_v<T>) {
    kernels.unary = unary<T>;
    kernels.binary = binary<T>;
    kernels.sum_products = sum_products<T>;
    kernels.adam = adam<T>;
    kernels.pack = pack<T>;
    kernels.multiply_rows = multiply_rows<T>;
    kernels.panel_width = kPanelWidth<T>;
  } else {
    kernels.survey = survey<T>;
  }
  if constexpr (std::is_same_v<T, float>) kernels.cbow = cbow;
  return kernels;
}

// In the order of DType.
constexpr std::array kTables = {kernels_of<float>(), kernels_of<double>(),
                                kernels_of<std::int32_t>(), kernels_of<std::int64_t>()};

}  // namespace molweave::detail::HWY_NAMESPACE

#if HWY_ONCE
namespace molweave {
namespace detail {
namespace {

struct InstructionSet {
  std::string_view name;
  std::int64_t target;
  const std::array<Kernels, 4>* tables;  // Null if this build has no such target.
};

// Highway's own dispatch is left alone, since a host may be using it too.
const std::vector<InstructionSet>& candidates() {
  static const std::vector<InstructionSet> kSupported = [] {
    std::vector<InstructionSet> sets = {{"avx512", HWY_AVX3, HWY_CHOOSE_AVX3(kTables)},
                                        {"avx2", HWY_AVX2, HWY_CHOOSE_AVX2(kTables)},
                                        {"sse4", HWY_SSE4, HWY_CHOOSE_SSE4(kTables)},
                                        {"neon", HWY_NEON, HWY_CHOOSE_NEON(kTables)}};
    std::erase_if(sets, [supported = hwy::SupportedTargets()](const InstructionSet& set) {
      return set.tables == nullptr || (set.target & supported) == 0;
    });
    sets.push_back({"baseline", HWY_STATIC_TARGET, &HWY_STATIC_DISPATCH(kTables)});
    return sets;
  }();
  return kSupported;
}

std::atomic<const InstructionSet*>& chosen() {
  static std::atomic<const InstructionSet*> set = candidates().data();
  return set;
}

}  // namespace

const Kernels& kernels_for(DType dtype) {
  return chosen().load()->tables->at(static_cast<std::size_t>(dtype));
}

}  // namespace detail

std::vector<std::string_view> instruction_sets() {
  std::vector<std::string_view> names;
  for (const auto& set : detail::candidates()) names.push_back(set.name);
  return names;
}

std::string_view instruction_set() { return detail::chosen().load()->name; }

void use_instruction_set(std::string_view name) {
  std::string offered;
  for (const auto& set : detail::candidates()) {
    if (set.name == name) return detail::chosen().store(&set);
    offered.append(" ").append(set.name);
  }
  detail::fail<InvalidArgument>("use_instruction_set: no \"{}\" here; this machine runs:{}", name,
                                offered);
}

}  // namespace molweave
#endif
