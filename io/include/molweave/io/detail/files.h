// Whole files in, and files out that are never left half written. Failures throw FileError.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "molweave/core/index.h"

struct gzFile_s;

namespace molweave::detail {

std::string read_file(const std::filesystem::path& path);
/// The same, but unzipped if it is gzipped.
std::string read_unzipped(const std::filesystem::path& path);

/// Throws if `output` is `input`, under any name.
void check_distinct(const std::filesystem::path& output, const std::filesystem::path& input);

/// Writes beside the destination, and takes its place in commit(). Without that call, an earlier
/// file stays as it was. Standard output ("-"), pipes and devices are written directly.
class OutputFile {
 public:
  enum class Compression : std::uint8_t { kNone, kIfNamedGz };

  explicit OutputFile(const std::filesystem::path& path,
                      Compression compression = Compression::kNone);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void open_beside(const std::filesystem::path& path);
  void claim_temporary_name(const std::function<int(const char*)>& create);
  [[noreturn]] void fail_with_errno() const;

  std::string name_;
  std::filesystem::path destination_;  // Empty when writing directly.
  std::filesystem::path temporary_;    // Empty while the file has no name.
  int descriptor_ = -1;
  gzFile_s* compressor_ = nullptr;
};

/// A file without a name in the folder for temporary files, which is gone once it is closed.
class TemporaryFile {
 public:
  TemporaryFile();

  void append(std::span<const std::byte> bytes);
  void overwrite(Index offset, std::span<const std::byte> bytes);
  /// Thread-safe.
  void read(Index offset, std::span<std::byte> bytes) const;
  /// Hands the file over, at its start.
  std::FILE* release();

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_ = {nullptr, std::fclose};
};

}  // namespace molweave::detail
