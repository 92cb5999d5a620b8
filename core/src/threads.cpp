#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include <optional>
#include <utility>

#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/core/runtime.h"

namespace molweave {

namespace {

// A thread with this set never waits for another, so it cannot take up other work meanwhile.
thread_local bool works_alone = false;

class WorkAlone {
 public:
  explicit WorkAlone(bool alone) : before_(std::exchange(works_alone, alone || works_alone)) {}
  WorkAlone(const WorkAlone&) = delete;
  WorkAlone& operator=(const WorkAlone&) = delete;
  ~WorkAlone() { works_alone = before_; }

 private:
  bool before_;
};

}  // namespace

int thread_count() { return works_alone ? 1 : tbb::this_task_arena::max_concurrency(); }

void with_threads(int count, const std::function<void()>& work) {
  constexpr int kMostThreads = 1024;
  if (count < 1 || count > kMostThreads) {
    detail::fail<InvalidArgument>("with_threads: count is {}; expected 1 to {}", count,
                                  kMostThreads);
  }
  std::optional<tbb::global_control> more_than_cores;
  if (count > tbb::info::default_concurrency()) {
    more_than_cores.emplace(tbb::global_control::max_allowed_parallelism, count);
  }
  tbb::task_arena(count).execute(work);
}

namespace detail {

// Isolation keeps a waiting thread from starting an unrelated task of the caller's, or of the
// host's, in the middle of an op. The op's own context keeps a cancellation up there from leaving
// its result half written.
void run_in_parallel(Index count, Index grain, const std::function<void(Index, Index)>& body) {
  if (thread_count() == 1) return body(0, count);
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(
        tbb::blocked_range<Index>(0, count, 2 * grain - 1),
        [&](const tbb::blocked_range<Index>& range) { body(range.begin(), range.end()); }, context);
  });
}

void parallel_tasks(Index count, const std::function<void(Index)>& task) {
  const bool enough = count >= thread_count();
  parallel_for(count, 1, [&](Index begin, Index end) {
    const WorkAlone alone(enough);
    for (Index number = begin; number < end; ++number) task(number);
  });
}

void parallel_invoke(const std::function<void()>& first, const std::function<void()>& second) {
  if (works_alone) return first(), second();
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_invoke(first, second, context);
}

}  // namespace detail
}  // namespace molweave
