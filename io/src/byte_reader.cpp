#include "byte_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "molweave/core/detail/fail.h"

namespace molweave::detail {

namespace {

// Without a byte-order mark, UTF-16 shows in every other byte of ASCII being zero.
std::string wide_encoding(std::string_view start) {
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) return "UTF-16";
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < start.size(); ++i) zeros[i % 2] += start[i] == 0 ? 1 : 0;
  if (std::ranges::min(zeros) > 0 || 3 * std::ranges::max(zeros) <= start.size()) return {};
  return zeros[1] > 0 ? "UTF-16LE" : "UTF-16BE";
}

}  // namespace

ByteReader::ByteReader(const std::filesystem::path& path, const FileOptions& options)
    : file_(path, options), encoding_(options.encoding) {
  file_.read_into(raw_);
  const std::string_view start = std::string_view(raw_).substr(0, 512);
  if (encoding_.empty()) encoding_ = wide_encoding(start);
  if (!encoding_.empty()) {
    decoder_.emplace(encoding_.c_str());
  } else if (start.find('\0') != std::string::npos) {
    fail<FileError>("{}: not a text file; save it as CSV, SDF or a SMILES list", name());
  }
}

bool ByteReader::read_into(std::string& text) {
  const bool more = file_.read_into(raw_);
  if (raw_.empty()) return false;
  const std::size_t used = decoder_ ? decoder_->append(raw_, text) : (text += raw_, raw_.size());
  if (used == 0 && (!more || raw_.size() > GzipReader::kChunkBytes)) {
    fail<FileError>("{}: the text is not {}, or is cut short; --encoding names another", name(),
                    encoding_);
  }
  raw_.erase(0, used);
  if (std::exchange(at_start_, false) && text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return true;
}

}  // namespace molweave::detail
