#include "console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

#include "molweave/io/detail/files.h"

namespace molweave::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

// A closed or full standard error must not end a job.
void tell(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

Console::Console(bool quiet)
    : quiet_(quiet), shows_progress_(!quiet && isatty(STDERR_FILENO) != 0) {}

Console::~Console() { clear_progress(); }

void Console::clear_progress() {
  if (progress_on_screen_) tell(kEraseLine);
  progress_on_screen_ = false;
}

void Console::result(std::string_view text) {
  clear_progress();
  detail::OutputFile("-").write(text);
}

void Console::message(std::string_view text) {
  if (quiet_) return;
  clear_progress();
  tell(fmt::format("{}\n", text));
}

std::function<void(std::string_view)> Console::messages() {
  return [this](std::string_view text) { message(text); };
}

void Console::progress(const std::function<std::string()>& line) {
  if (!shows_progress_ || Clock::now() < next_redraw_) return;
  next_redraw_ = Clock::now() + std::chrono::milliseconds(100);
  tell(fmt::format("{}{}", kEraseLine, line().substr(0, terminal_width() - 1)));
  progress_on_screen_ = true;
}

double Console::seconds_elapsed() const {
  return std::chrono::duration<double>(Clock::now() - start_).count();
}

std::string format_duration(double seconds) {
  if (seconds < 10) return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : 1);
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace molweave::cli
