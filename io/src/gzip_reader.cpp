#include "gzip_reader.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "molweave/core/detail/fail.h"

namespace molweave::detail {
namespace {

// zlib passes bytes through unchanged if they are not gzipped.
gzFile open_input(const std::filesystem::path& path) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) {
    fail<FileError>("{}: cannot read: {}", path.string(), std::generic_category().message(errno));
  }
  gzFile file = gzdopen(descriptor, "rb");
  if (file != nullptr) return file;
  close(descriptor);
  throw std::bad_alloc();
}

}  // namespace

GzipReader::GzipReader(const std::filesystem::path& path, const FileOptions& options)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(open_input(path), gzclose),
      max_expansion_(options.max_expansion) {}

bool GzipReader::read_into(std::string& bytes) {
  const std::size_t kept = bytes.size();
  bytes.resize(kept + kChunkBytes);
  const int count = gzread(file_.get(), bytes.data() + kept, kChunkBytes);
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code != Z_OK) {
    fail<FileError>("{}: cannot read: {}", name_,
                    code == Z_ERRNO ? std::generic_category().message(errno)
                                    : "the gzip data is damaged or cut short");
  }
  bytes.resize(kept + count);
  // A pipe has no offset, and so no limit.
  const Index zipped = gzoffset(file_.get());
  if (zipped >= 0 && (unzipped_ += count) / std::max<Index>(zipped, 1 << 20) >=
                         std::max<Index>(max_expansion_, 2)) {
    fail<FileError>(
        "{}: the gzip data expands to over {} times its size; --max-expansion raises that", name_,
        max_expansion_);
  }
  return count > 0;
}

}  // namespace molweave::detail
