// The bytes of a file, unzipped if they are gzipped.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "molweave/io/file_options.h"

struct gzFile_s;

namespace molweave::detail {

class GzipReader {
 public:
  /// "-" is standard input.
  explicit GzipReader(const std::filesystem::path& path, const FileOptions& options = {});

  const std::string& name() const { return name_; }
  /// Appends the next bytes, kChunkBytes at most. False at the end of the file.
  bool read_into(std::string& bytes);

  static constexpr unsigned kChunkBytes = 64 << 10;

 private:
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  Index max_expansion_;
  Index unzipped_ = 0;
};

}  // namespace molweave::detail
