#include "molweave/io/detail/csv_writer.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {
namespace {

bool is_formula(std::string_view cell) {
  if (cell.size() < 2 || std::string_view("=@+-").find(cell.front()) == std::string_view::npos) {
    return false;
  }
  const std::string_view text = trimmed(cell);
  return text.size() > 1 && !parse_number(text) && !parse_number(text, ',');
}

}  // namespace

void CsvWriter::start_cell() {
  if (row_started_) text_ += ',';
  row_started_ = true;
}

void CsvWriter::add(std::string_view cell) {
  start_cell();
  const bool quoted = std::ranges::any_of(cell, [](char letter) {
    return letter == ',' || letter == '"' || letter == '\n' || letter == '\r';
  });
  if (quoted) text_ += '"';
  if (!verbatim_ && is_formula(cell)) {
    text_ += '\'';
    ++guarded_cells_;
  }
  if (!quoted) {
    text_ += cell;
    return;
  }
  for (const char letter : cell) text_.append(letter == '"' ? 2 : 1, letter);
  text_ += '"';
}

void CsvWriter::add(float number) {
  start_cell();
  std::array<char, 32> digits{};
  text_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

void CsvWriter::end_row() {
  text_ += '\n';
  row_started_ = false;
}

}  // namespace molweave::detail
