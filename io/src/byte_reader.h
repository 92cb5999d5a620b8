// The bytes of a file, unzipped and with UTF-16 turned into UTF-8.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "decoder.h"

struct gzFile_s;

namespace molweave::detail {

class ByteReader {
 public:
  /// "-" is standard input.
  explicit ByteReader(const std::filesystem::path& path);

  const std::string& name() const { return name_; }

  /// Appends the next bytes, less any byte-order mark. False at the end of the file.
  bool read_into(std::string& text);

 private:
  bool read_raw();

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string raw_;
  std::optional<Decoder> utf16_;
};

}  // namespace molweave::detail
