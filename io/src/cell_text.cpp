#include "molweave/io/detail/cell_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace molweave::detail {

std::string_view trimmed(std::string_view text) {
  constexpr std::array<std::string_view, 5> kSpaces = {" ", "\t", "\r", "\n", "\u00a0"};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  if (decimal_mark != '.') {
    if (text.find('.') != std::string_view::npos) return std::nullopt;
    std::string with_point(text);
    std::ranges::replace(with_point, decimal_mark, '.');
    return parse_number(with_point);
  }
  if (constexpr std::string_view kMinus = "\u2212"; text.starts_with(kMinus)) {
    return parse_number(std::string("-").append(text.substr(kMinus.size())));
  }
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

bool names_smiles(std::string_view name) {
  return lowered(name).find("smiles") != std::string::npos;
}

std::string in_quotes(std::string_view text) {
  std::size_t shown = std::min<std::size_t>(text.size(), 72);
  while (shown > 0 && shown < text.size() && (text[shown] & 0xc0) == 0x80)
    --shown;  // Whole letters.
  std::string result = '"' + std::string(text.substr(0, shown));
  std::ranges::replace_if(
      result, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return result + (shown < text.size() ? "...\"" : "\"");
}

std::string quoted_list(std::span<const std::string> texts) {
  std::string list;
  for (const std::string& text : texts)
    list += (list.empty() ? "" : ", ") + in_quotes(trimmed(text));
  return list;
}

}  // namespace molweave::detail
