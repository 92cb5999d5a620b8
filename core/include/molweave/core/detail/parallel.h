// Parallel loops for the library's own use. oneTBB stays behind them, out of most source files.
#pragma once

#include <functional>

#include "molweave/core/index.h"

namespace molweave::detail {

void run_in_parallel(Index count, Index grain, const std::function<void(Index, Index)>& body);

/// Calls body(begin, end) on disjoint ranges that cover [0, count), none of them much shorter than
/// `grain`. The ranges vary from run to run, so no result may depend on where they end.
template <class Body>
void parallel_for(Index count, Index grain, const Body& body) {
  if (count >= 2 * grain) {
    run_in_parallel(count, grain, std::cref(body));
  } else if (count > 0) {
    body(Index{0}, count);
  }
}

/// The number of items, of `elements_each`, that repay handing them to another thread.
constexpr Index grain_for(Index elements_each) {
  constexpr Index kElementsPerTask = 16384;
  return 1 + kElementsPerTask / (elements_each + 1);
}

/// Calls task(i) for each i below `count`. If that is work for every thread, the ops inside a task
/// stay on its thread, where their operands are in cache.
void parallel_tasks(Index count, const std::function<void(Index)>& task);

/// Runs both, side by side if a thread is free.
void parallel_invoke(const std::function<void()>& first, const std::function<void()>& second);

}  // namespace molweave::detail
