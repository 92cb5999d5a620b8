// The bytes of a file, unzipped and with UTF-16, or an encoding that was named, turned into UTF-8.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "decoder.h"
#include "gzip_reader.h"

namespace molweave::detail {

class ByteReader {
 public:
  /// "-" is standard input.
  ByteReader(const std::filesystem::path& path, const FileOptions& options);

  const std::string& name() const { return file_.name(); }

  /// Empty if the bytes come as they are.
  const std::string& encoding() const { return encoding_; }
  /// Appends the next bytes, less any byte-order mark. False at the end of the file.
  bool read_into(std::string& text);

 private:
  GzipReader file_;
  std::string raw_;
  std::string encoding_;
  std::optional<Decoder> decoder_;
  bool at_start_ = true;
};

}  // namespace molweave::detail
