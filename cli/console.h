// What the program shows: results on standard output, all else on standard error.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

namespace molweave::cli {

class Console {
 public:
  explicit Console(bool quiet);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  /// Throws FileError if standard output does not take it.
  void result(std::string_view text);

  /// One line, unless quiet.
  void message(std::string_view text);
  /// The same, for the library to call.
  std::function<void(std::string_view)> messages();

  /// Whether progress() would be seen: on a terminal, unless quiet.
  bool shows_progress() const { return shows_progress_; }
  /// Replaces the line of progress, at most ten times a second. `line` is called only then.
  void progress(const std::function<std::string()>& line);

  double seconds_elapsed() const;

 private:
  using Clock = std::chrono::steady_clock;

  void clear_progress();

  bool quiet_;
  bool shows_progress_;
  bool progress_on_screen_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_redraw_ = start_;
};

/// Such as "4.2 s" or "3 min 20 s".
std::string format_duration(double seconds);

}  // namespace molweave::cli
