#include "number_column.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 16> kWords = {
      "",   "na",   "n/a", "n.a.", "#n/a", "<na>",    "nan",        "null",
      "nd", "n.d.", "n/d", "n.t.", "?",    "missing", "not tested", "not determined"};
  return std::ranges::find(kWords, lowered(trimmed(cell))) != kWords.end();
}

std::string_view without_relation(std::string_view cell) {
  for (const std::string_view sign : {"<=", ">=", "<<", ">>", "<", ">", "\u2264", "\u2265"}) {
    if (cell.starts_with(sign)) return trimmed(cell.substr(sign.size()));
  }
  return cell;
}

namespace {

// A column's numbers that have `mark`. In "1,234" it may part thousands; in "1,23" and "0,123" not.
struct MarkedNumbers {
  MarkedNumbers(const Records& records, Index column, Index rows, char mark) {
    for (Index row = 0; row < std::min(rows, records.size()); ++row) {
      const std::string_view cell = without_relation(trimmed(records.cell(row, column)));
      const std::size_t at = cell.find(mark);
      const std::optional<double> value =
          at == std::string_view::npos ? std::nullopt : parse_number(cell, mark);
      if (value)
        ++(cell.size() - at != 4 || std::abs(*value) < 1 || std::abs(*value) >= 1000 ? certain
                                                                                     : doubtful);
    }
  }

  Index certain = 0;
  Index doubtful = 0;
};

}  // namespace

// Between semicolons, one certain comma is proof. Elsewhere it may be a typing error, so most must
// be such. A column with no certain mark of its own follows the other columns.
NumberFormat::NumberFormat(const Records& records, Index column, std::optional<char> delimiter,
                           std::optional<char> mark)
    : mark_(mark.value_or('.')) {
  constexpr Index kSampleRows = 100;
  const auto shows_commas = [&](Index some_column, Index rows) {
    const MarkedNumbers commas(records, some_column, rows, ',');
    return commas.certain > (delimiter == ';' ? 0 : commas.doubtful);
  };
  if (mark) return;
  bool commas = shows_commas(column, records.size());
  if (!commas && delimiter != ',' && records.size() > 0 &&
      MarkedNumbers(records, column, records.size(), '.').certain == 0) {
    for (Index other = 0; other < records.width(records.size() - 1) && !commas; ++other)
      commas = other != column && shows_commas(other, kSampleRows);
  }
  if (commas) mark_ = ',';
}

std::optional<double> NumberFormat::read(std::string_view text) const {
  return parse_number(text, mark_);
}

std::string_view NumberFormat::fault(std::string_view text) {
  return parse_number(text) ? "has a decimal point or a thousands separator, and other cells have "
                              "decimal commas (see --decimal)"
         : parse_number(text, ',')
             ? "may have a decimal comma or a thousands separator (see --decimal)"
             : "is not a number";
}

}  // namespace molweave::detail
