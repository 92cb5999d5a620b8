// The bytes of a file, unzipped and with UTF-16 turned into UTF-8.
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
  explicit ByteReader(const std::filesystem::path& path);

  const std::string& name() const { return file_.name(); }

  /// Appends the next bytes, less any byte-order mark. False at the end of the file.
  bool read_into(std::string& text);

 private:
  GzipReader file_;
  std::string raw_;
  std::optional<Decoder> utf16_;
};

}  // namespace molweave::detail
