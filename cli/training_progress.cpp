#include "training_progress.h"

#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <utility>

namespace molweave::cli {
namespace {

// A bar on a terminal; in a log, a line for each tenth of the work.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(Console& console) : console_(console) {}

  void operator()(const TrainProgress& now) {
    if (!started_) {
      started_ = console_.seconds_elapsed();
      first_fraction_ = now.fraction;
    }
    console_.progress([&] {
      constexpr int kWidth = 16;
      const std::string done(static_cast<std::size_t>(now.fraction * kWidth), '#');
      return fmt::format("[{:.<{}}] {}", done, kWidth, status(now));
    });
    const int tenths = static_cast<int>(now.fraction * 10 + 1e-9);
    if (!console_.shows_progress() && tenths > std::exchange(tenths_, tenths))
      console_.message(status(now));
  }

 private:
  std::string status(const TrainProgress& now) const {
    std::string text = now.networks > 1 ? fmt::format("net {}/{} ", now.network, now.networks) : "";
    text += fmt::format("epoch {}/{}  loss {:.3f}", now.epoch, now.epochs, now.loss);
    if (now.validation_loss) text += fmt::format("  val {:.3f}", *now.validation_loss);
    const double spent = console_.seconds_elapsed() - started_.value_or(0);
    if (spent < 0.2 || now.fraction <= first_fraction_ || now.fraction >= 1) return text;
    return text + fmt::format("  {} left", format_duration(spent * (1 - now.fraction) /
                                                           (now.fraction - first_fraction_)));
  }

  Console& console_;
  std::optional<double> started_;
  double first_fraction_ = 0;  // A resumed run starts part of the way.
  int tenths_ = 0;
};

std::atomic<int> caught_signal = 0;

struct Stopped {};

// Signals that the parent process has us ignore stay ignored.
void set_handlers(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM}) {
    if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

void note_signal(int number) {
  caught_signal = number;
  std::signal(number, SIG_DFL);
}

}  // namespace

TrainResult train_until_stopped(const std::string& data, TrainOptions options, Console& console) {
  options.on_progress = [display = ProgressDisplay(console),
                         armed = false](const TrainProgress& now) mutable {
    if (!std::exchange(armed, true)) set_handlers(note_signal);
    if (caught_signal != 0) throw Stopped();
    display(now);
  };
  try {
    return train(data, options);
  } catch (const Stopped&) {
    console.message("stopped; the same command with --resume carries on");
    std::raise(caught_signal);  // So that a calling script sees why.
    throw std::runtime_error("stopped by a signal");
  }
}

}  // namespace molweave::cli
