#include "decoder.h"

#include <algorithm>
#include <cstdint>

#include "molweave/core/detail/fail.h"

namespace molweave::detail {

Decoder::Decoder(const char* encoding) : state_(iconv_open("UTF-8", encoding)) {
  if (reinterpret_cast<std::intptr_t>(state_) == -1) {
    fail<FileError>("this system knows no encoding \"{}\"; \"iconv -l\" lists them", encoding);
  }
}

Decoder::~Decoder() { iconv_close(state_); }

std::size_t Decoder::append(std::string_view bytes, std::string& text) {
  std::size_t unread = bytes.size();
  std::size_t room = 4 * bytes.size();  // The most that one byte becomes.
  text.resize(text.size() + room);
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data() + text.size() - room;
  iconv(state_, &in, &unread, &out, &room);
  text.resize(text.size() - room);
  return bytes.size() - unread;
}

std::string_view Utf8Mender::operator()(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text;
  decoded_.clear();
  if (utf8_.append(text, decoded_) == text.size()) return text;
  if (!windows_) windows_.emplace("WINDOWS-1252");
  decoded_.clear();
  while (true) {
    text.remove_prefix(windows_->append(text, decoded_));
    if (text.empty()) return decoded_;
    decoded_ += "\ufffd";  // One of the five bytes that Windows-1252 leaves undefined.
    text.remove_prefix(1);
  }
}

}  // namespace molweave::detail
