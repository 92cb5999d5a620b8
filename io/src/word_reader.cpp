#include "byte_reader.h"
#include "molweave/io/detail/word_files.h"

namespace molweave::detail {

Index read_words(const std::filesystem::path& path,
                 const std::function<void(const std::string&)>& visit, const FileOptions& options) {
  ByteReader bytes(path, options);
  Utf8Mender mender;
  Index too_long = 0;
  std::string word;
  const auto end_word = [&] {
    if (word.size() > kMostWordBytes) {
      ++too_long;
    } else if (!word.empty()) {
      if (const std::string_view mended = mender(word); mended.data() != word.data()) word = mended;
      visit(word);
    }
    word.clear();
  };
  for (std::string chunk; bytes.read_into(chunk); chunk.clear()) {
    for (const char byte : chunk) {
      if (static_cast<unsigned char>(byte) > ' ') {
        if (word.size() <= kMostWordBytes) word += byte;
        continue;
      }
      end_word();
      if (byte == '\n' || byte == '\r') visit(word);
    }
  }
  end_word();
  visit(word);
  return too_long;
}

}  // namespace molweave::detail
