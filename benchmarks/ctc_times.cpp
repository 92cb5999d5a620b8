// ctc_times THREADS LABELS: milliseconds for the CTC loss and its gradient, from logits of 200
// frames, a batch of 32 and 30 classes.
#include <fmt/format.h>

#include "molweave/core/core.h"
#include "molweave/layers/ctc.h"
#include "timing.h"

int main(int argc, char** argv) {
  namespace mw = molweave;
  if (argc != 3) return fmt::print(stderr, "usage: ctc_times THREADS LABELS\n"), 2;
  const mw::Index length = std::stol(argv[2]);
  const mw::Tensor logits = random_normal(mw::RandomKey(0), {200, 32, 30});
  const mw::Tensor labels =
      cast(random_uniform(mw::RandomKey(1), {32, length}, 1, 29.99), mw::DType::kI32);
  const mw::Tensor label_lengths = mw::full({32}, static_cast<double>(length), mw::DType::kI32);
  mw::with_threads(std::stoi(argv[1]), [&] {
    double best = HUGE_VAL;
    for (int round = 0; round < 100; ++round) {
      best = std::min(best, mw::benchmarks::seconds_of([&] {
                        mw::Tape tape;
                        const mw::Tensor watched = tape.watch(logits);
                        tape.gradients(ctc_loss(watched, labels, label_lengths,
                                                mw::full({32}, 200, mw::DType::kI32)),
                                       {watched});
                      }));
    }
    fmt::print("{}\n", 1000 * best);
  });
}
