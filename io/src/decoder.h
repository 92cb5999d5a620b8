// Other encodings to UTF-8, through iconv.
#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace molweave::detail {

class Decoder {
 public:
  explicit Decoder(const char* encoding);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  /// Appends as much of `bytes` as is whole and valid to `text`; returns how many bytes that was.
  std::size_t append(std::string_view bytes, std::string& text);

 private:
  iconv_t state_;
};

}  // namespace molweave::detail
