// Reading the text of one cell.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace molweave::detail {

/// Without white space, no-break spaces included, at either end.
std::string_view trimmed(std::string_view text);

/// With ASCII letters in lower case.
std::string lowered(std::string_view text);

/// A finite number that is the whole of `text`, written with `decimal_mark`, in any locale.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

/// Whether a column of this name says that it holds SMILES.
bool names_smiles(std::string_view name);

/// For messages: in quotes, on one line, and shortened if long.
std::string in_quotes(std::string_view text);
/// Such as `"a", "b"`.
std::string quoted_list(std::span<const std::string> texts);

}  // namespace molweave::detail
