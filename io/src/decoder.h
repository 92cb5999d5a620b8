// Other encodings to UTF-8, through iconv.
#pragma once

#include <iconv.h>

#include <optional>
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

/// Text that is not UTF-8 is taken for Windows-1252.
class Utf8Mender {
 public:
  /// Valid until the next call.
  std::string_view operator()(std::string_view text);
  bool has_mended() const { return windows_.has_value(); }

 private:
  std::string decoded_;
  Decoder utf8_{"UTF-8"};
  std::optional<Decoder> windows_;
};

}  // namespace molweave::detail
