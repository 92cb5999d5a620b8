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
  LineReader(const std::filesystem::path& path, const FileOptions& options)
      : bytes_(path, options), options_(options) {}

  const FileOptions& options() const { return options_; }
  /// Of the lines seen so far.
  std::string encoding() const;
  bool is_too_long(std::size_t bytes) const {
    return static_cast<Index>(bytes >> 20) >= options_.max_line_mb;
  }
  /// Throws FileError for a `what` of that many bytes that starts on `line`, if it is too long.
  void check_length(std::string_view what, Index line, std::size_t bytes) const;
  const std::string& name() const { return bytes_.name(); }
  /// The number of the line that next() returned last, from 1.
  Index line_number() const { return line_number_; }

  std::optional<std::string_view> next();
  /// What next() will return after `skipped` other lines.
  std::optional<std::string_view> peek(Index skipped);

 private:
  std::optional<std::string_view> read_line();

  ByteReader bytes_;
  FileOptions options_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::deque<std::string> ahead_;
  std::string current_;
  Utf8Mender mender_;
  Index line_number_ = 0;
};

}  // namespace molweave::detail
