#include "split_line.h"

#include <algorithm>

#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::size_t skip(std::string_view text, std::string_view letters, std::size_t from) {
  return std::min(text.find_first_not_of(letters, from), text.size());
}

// Reads the quoted cell that opens at `at` into `cell`, and leaves `at` at the cell's end.
Quoting read_quoted(std::string_view text, char delimiter, std::size_t& at, std::string& cell) {
  cell.clear();
  while (true) {
    const std::size_t quote = text.find('"', at + 1);
    if (quote == kNowhere) return Quoting::kOpen;
    cell.append(text.substr(at + 1, quote - at - 1));
    at = quote + 1;
    if (!text.substr(at).starts_with('"')) break;
    cell += '"';
  }
  at = skip(text, " ", at);
  return at == text.size() || text[at] == delimiter ? Quoting::kSound : Quoting::kStray;
}

}  // namespace

Quoting split_delimited(std::string_view text, char delimiter, Records& records) {
  while (text.ends_with('\n') || text.ends_with('\r')) text.remove_suffix(1);
  Quoting first_fault = Quoting::kSound;
  std::string unquoted;
  for (std::size_t begin = 0; begin <= text.size();) {
    std::size_t end = skip(text, " ", begin);
    const bool quoted = text.substr(end).starts_with('"');
    const Quoting quoting = quoted ? read_quoted(text, delimiter, end, unquoted) : Quoting::kSound;
    if (first_fault == Quoting::kSound) first_fault = quoting;
    if (quoted && quoting == Quoting::kSound) {
      records.add_cell(unquoted);
    } else {
      end = std::min(text.find(delimiter, begin), text.size());
      records.add_cell(text.substr(begin, end - begin));
    }
    begin = end + 1;
  }
  return first_fault;
}

void split_list_line(std::string_view text, Index fields, Records& records) {
  constexpr std::string_view kGap = " \t";
  const bool first_is_blank = text.starts_with('\t');
  if (first_is_blank) records.add_cell("");
  text = trimmed(text);
  for (Index field = first_is_blank ? 2 : 1; !text.empty(); ++field) {
    if (const std::size_t close = text.find("\" ", 1);
        text.starts_with('"') &&
        (close != kNowhere ? field < fields : text.size() > 1 && text.ends_with('"'))) {
      const std::size_t length = std::min(close, text.size() - 1);
      records.add_cell(text.substr(1, length - 1));
      text.remove_prefix(skip(text, kGap, length + 1));
      continue;
    }
    std::size_t end =
        field == fields ? text.size() : std::min(text.find_first_of(kGap), text.size());
    if (const std::size_t next = skip(text, kGap, end); text.substr(next).starts_with('|')) {
      if (const std::size_t close = text.find('|', next + 1); close != kNowhere) end = close + 1;
    }
    records.add_cell(text.substr(0, end));
    text.remove_prefix(skip(text, kGap, end));
  }
}

}  // namespace molweave::detail
