#include "byte_reader.h"

#include "molweave/core/detail/fail.h"

namespace molweave::detail {

ByteReader::ByteReader(const std::filesystem::path& path) : file_(path) {
  file_.read_into(raw_);
  if (raw_.starts_with("\xff\xfe") || raw_.starts_with("\xfe\xff")) {
    utf16_.emplace("UTF-16");
  } else if (raw_.starts_with("\xef\xbb\xbf")) {
    raw_.erase(0, 3);
  } else if (raw_.substr(0, 512).find('\0') != std::string::npos) {
    fail<FileError>("{}: not a text file; save it as CSV or as a SMILES list", name());
  }
}

bool ByteReader::read_into(std::string& text) {
  const bool more = file_.read_into(raw_);
  if (raw_.empty()) return false;
  const std::size_t used = utf16_ ? utf16_->append(raw_, text) : (text += raw_, raw_.size());
  if (used == 0 && (!more || raw_.size() > GzipReader::kChunkBytes)) {
    fail<FileError>("{}: the UTF-16 text is damaged or cut short", name());
  }
  raw_.erase(0, used);
  return true;
}

}  // namespace molweave::detail
