// The lines of a text file, in UTF-8, with any amount of look-ahead.
#pragma once

#include <deque>
#include <optional>
#include <string_view>

#include "byte_reader.h"
#include "molweave/core/index.h"

namespace molweave::detail {

/// Lines end in LF, CRLF or CR, and come with their ending. One that is not UTF-8 is read as
/// Windows-1252. A view is valid until the next call.
class LineReader {
 public:
  static constexpr std::size_t kMaxLineBytes = std::size_t{16} << 20;

  explicit LineReader(const std::filesystem::path& path) : bytes_(path) {}

  const std::string& name() const { return bytes_.name(); }
  /// The number of the line that next() returned last, from 1.
  Index line_number() const { return line_number_; }

  std::optional<std::string_view> next();
  /// What next() will return after `skipped` other lines.
  std::optional<std::string_view> peek(Index skipped);

 private:
  std::optional<std::string_view> read_line();

  ByteReader bytes_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::deque<std::string> ahead_;
  std::string current_;
  Utf8Mender mender_;
  Index line_number_ = 0;
};

}  // namespace molweave::detail
