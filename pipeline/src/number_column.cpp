#include "number_column.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 11> kWords = {"",    "na",   "n/a", "n.a.", "#n/a", "<na>",
                                                       "nan", "null", "nd",  "n.d.", "n/d"};
  return std::ranges::find(kWords, lowered(trimmed(cell))) != kWords.end();
}

std::string_view without_relation(std::string_view cell) {
  for (const std::string_view sign : {"<=", ">=", "<<", ">>", "<", ">", "\u2264", "\u2265"}) {
    if (cell.starts_with(sign)) return trimmed(cell.substr(sign.size()));
  }
  return cell;
}

// "1,234" may be a thousand and more; "1,23" and "0,123" cannot. Between semicolons, one cell that
// cannot is proof of decimal commas. Elsewhere it may be a typing error, so most must be such.
NumberFormat::NumberFormat(const Records& records, Index column, std::optional<char> delimiter) {
  Index certain = 0;
  Index doubtful = 0;
  for (Index row = 0; row < records.size(); ++row) {
    const std::string_view cell = without_relation(trimmed(records.cell(row, column)));
    const std::size_t comma = cell.find(',');
    const std::optional<double> value =
        comma == std::string_view::npos ? std::nullopt : parse_number(cell, ',');
    if (value)
      ++(cell.size() - comma != 4 || std::abs(*value) < 1 || std::abs(*value) >= 1000 ? certain
                                                                                      : doubtful);
  }
  if (certain > (delimiter == ';' ? 0 : doubtful)) mark_ = ',';
}

std::optional<double> NumberFormat::read(std::string_view text) const {
  return parse_number(text, mark_);
}

std::string_view NumberFormat::fault(std::string_view text) {
  return parse_number(text) ? "has a decimal point, and other rows have commas"
         : parse_number(text, ',')
             ? "may have a decimal comma or a thousands separator; use a point"
             : "is not a number";
}

}  // namespace molweave::detail
