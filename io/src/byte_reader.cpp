#include "byte_reader.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <system_error>

#include "molweave/core/detail/fail.h"

namespace molweave::detail {
namespace {

constexpr unsigned kChunkBytes = 64 << 10;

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

ByteReader::ByteReader(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()), file_(open_input(path), gzclose) {
  read_raw();
  if (raw_.starts_with("\xff\xfe") || raw_.starts_with("\xfe\xff")) {
    utf16_.emplace("UTF-16");
  } else if (raw_.starts_with("\xef\xbb\xbf")) {
    raw_.erase(0, 3);
  } else if (raw_.substr(0, 512).find('\0') != std::string::npos) {
    fail<FileError>("{}: not a text file; save it as CSV or as a SMILES list", name_);
  }
}

bool ByteReader::read_raw() {
  const std::size_t kept = raw_.size();
  raw_.resize(kept + kChunkBytes);
  const int count = gzread(file_.get(), raw_.data() + kept, kChunkBytes);
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code != Z_OK) {
    fail<FileError>("{}: cannot read: {}", name_,
                    code == Z_ERRNO ? std::generic_category().message(errno)
                                    : "the gzip data is damaged or cut short");
  }
  raw_.resize(kept + count);
  return count > 0;
}

bool ByteReader::read_into(std::string& text) {
  const bool more = read_raw();
  if (raw_.empty()) return false;
  const std::size_t used = utf16_ ? utf16_->append(raw_, text) : (text += raw_, raw_.size());
  if (used == 0 && (!more || raw_.size() > kChunkBytes)) {
    fail<FileError>("{}: the UTF-16 text is damaged or cut short", name_);
  }
  raw_.erase(0, used);
  return true;
}

}  // namespace molweave::detail
