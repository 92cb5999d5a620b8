#include "line_reader.h"

#include <algorithm>

#include "molweave/core/detail/fail.h"

namespace molweave::detail {

std::string LineReader::encoding() const {
  return !bytes_.encoding().empty() ? bytes_.encoding()
         : mender_.has_mended()     ? "Windows-1252"
                                    : "UTF-8";
}

void LineReader::check_length(std::string_view what, Index line, std::size_t bytes) const {
  if (!is_too_long(bytes)) return;
  fail<FileError>("{}:{}: the {} is longer than {} MiB; --max-line-mb raises that", name(), line,
                  what, options_.max_line_mb);
}

std::optional<std::string_view> LineReader::next() {
  std::optional<std::string_view> line;
  if (ahead_.empty()) {
    line = read_line();
  } else {
    line = current_ = std::move(ahead_.front());
    ahead_.pop_front();
  }
  line_number_ += line ? 1 : 0;
  return line;
}

std::optional<std::string_view> LineReader::peek(Index skipped) {
  while (std::ssize(ahead_) <= skipped) {
    const std::optional<std::string_view> line = read_line();
    if (!line) return std::nullopt;
    ahead_.emplace_back(*line);
  }
  return ahead_[skipped];
}

std::optional<std::string_view> LineReader::read_line() {
  std::size_t length = 0;
  // Whether the byte `length` into the line is there, once the buffer has been refilled.
  const auto available = [&] {
    while (position_ + length == buffer_.size()) {
      check_length("line", line_number_ + std::ssize(ahead_) + 1, length);
      buffer_.erase(0, position_);
      position_ = 0;
      if (!bytes_.read_into(buffer_)) return false;
    }
    return true;
  };
  while (available()) {
    const char byte = buffer_[position_ + length++];
    if (byte == '\r' && available() && buffer_[position_ + length] == '\n') ++length;
    if (byte == '\r' || byte == '\n') break;
  }
  if (length == 0) return std::nullopt;
  position_ += length;
  return mender_(std::string_view(buffer_).substr(position_ - length, length));
}

}  // namespace molweave::detail
