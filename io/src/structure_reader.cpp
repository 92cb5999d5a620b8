#include "structure_reader.h"

#include <algorithm>

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {
namespace {

using Entry = StructureReader::Entry;

constexpr Index kCountsLine = 3;  // Of a mol block, from 0.

std::string_view without_ending(std::string_view line) {
  return line.substr(0, line.find_last_not_of("\r\n") + 1);
}

bool is_counts_line(std::string_view line) {
  const std::string text = lowered(trimmed(line));
  return text.size() > 16 && (text.ends_with("v2000") || text.ends_with("v3000")) &&
         text.find_first_not_of("0123456789 ") == text.size() - 5;
}

bool is_whole_number(std::string_view line) {
  line = trimmed(line);
  return !line.empty() && line.find_first_not_of("0123456789") == std::string::npos;
}

bool ends_in_coordinates(std::string_view line) {
  line = trimmed(line);
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t gap = line.find_last_of(" \t");
    if (gap == std::string::npos || !parse_number(line.substr(gap + 1))) return false;
    line = trimmed(line.substr(0, gap));
  }
  return true;
}

// Such as `>  <pIC50>  (1)`; a value such as `>1000` is none.
std::optional<std::string_view> field_name(std::string_view line) {
  const std::size_t open = line.find('<');
  const std::size_t close = line.rfind('>');
  if (!line.starts_with('>') || open == std::string::npos || close <= open + 1) return std::nullopt;
  return line.substr(open + 1, close - open - 1);
}

// Editors add and strip the blank lines with which a record may start.
void align_header(std::vector<std::string>& record) {
  const Index counts = std::ranges::find_if(record, is_counts_line) - record.begin();
  if (counts == std::ssize(record)) return;
  if (counts < kCountsLine) record.insert(record.begin(), kCountsLine - counts, "");
  const auto surplus = record.begin() + std::max<Index>(counts - kCountsLine, 0);
  if (std::all_of(record.begin(), surplus,
                  [](const std::string& line) { return trimmed(line).empty(); })) {
    record.erase(record.begin(), surplus);
  }
}

std::optional<Entry> next_sd_record(LineReader& lines) {
  Entry entry{.line = lines.line_number() + 1};
  std::vector<std::string> record;
  std::size_t bytes = 0;
  bool blank = true;
  for (std::optional<std::string_view> line; (line = lines.next()) && !line->starts_with("$$$$");) {
    lines.check_length("record", entry.line, bytes += line->size());
    blank = blank && trimmed(*line).empty();
    record.emplace_back(without_ending(*line));
  }
  if (blank && !lines.peek(0)) return std::nullopt;
  align_header(record);

  entry.fields.emplace_back("", record.empty() ? "" : record.front());
  for (Index number = 0; number < std::ssize(record); ++number) {
    const std::string& line = record[number];
    if (const auto name = field_name(line); name && number > kCountsLine) {
      entry.fields.emplace_back(*name, "");
    } else if (line.starts_with('>') && number > kCountsLine &&
               trimmed(record[number - 1]).empty()) {
      entry.fields.emplace_back(trimmed(std::string_view(line).substr(1)),
                                "");  // Such as "> DT12".
    } else if (entry.fields.size() == 1 || line.starts_with("M  END")) {
      entry.structure.append(line).append("\n");  // A second end shows that records ran together.
    } else if (std::string& value = entry.fields.back().second; !trimmed(line).empty()) {
      value.append(value.empty() ? "" : "\n").append(line);
    }
  }
  return entry;
}

// One key or value, which may be in quotes or brackets.
std::string take_word(std::string_view& text, std::string_view ends) {
  const std::size_t kind =
      text.empty() ? std::string::npos : std::string_view("\"{[").find(text.front());
  if (kind != std::string::npos) {
    ends = std::string_view("\"}]").substr(kind, 1);
    text.remove_prefix(1);
  }
  std::string word;
  for (; !text.empty() && ends.find(text.front()) == std::string::npos; text.remove_prefix(1)) {
    if (kind == 0 && text.starts_with("\\\"")) text.remove_prefix(1);
    word += text.front();
  }
  if (kind != std::string::npos && !text.empty()) text.remove_prefix(1);
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return word;
}

void read_comment(std::string_view comment, Entry& entry) {
  comment = trimmed(comment);
  std::string prose(comment.find('=') == std::string::npos ? std::exchange(comment, {}) : "");
  while (!comment.empty()) {
    std::string key = take_word(comment, " \t=");
    if (!comment.starts_with('=')) {
      prose.append(prose.empty() ? "" : " ").append(key);
      continue;
    }
    std::string value = take_word(comment = trimmed(comment.substr(1)), " \t");
    if (lowered(key) != "properties") entry.fields.emplace_back(std::move(key), std::move(value));
  }
  if (!prose.empty()) entry.fields.emplace_back("", prose);
}

// A frame ends where the next count starts, so a wrong count costs no frame but its own.
std::optional<Entry> next_xyz_frame(LineReader& lines) {
  while (lines.peek(0) && trimmed(*lines.peek(0)).empty()) lines.next();
  Entry entry{.line = lines.line_number() + 1};
  for (Index number = 0; lines.peek(0) && (number < 2 || !is_whole_number(*lines.peek(0)));
       ++number) {
    const std::string_view line = without_ending(*lines.next());
    if (number == 1) read_comment(line, entry);
    lines.check_length("record", entry.line, entry.structure.append(line).append("\n").size());
  }
  if (entry.structure.empty()) return std::nullopt;
  return entry;
}

}  // namespace

std::optional<StructureFormat> structure_format(LineReader& lines, std::string_view extension) {
  if (extension == ".csv" || extension == ".tsv") return std::nullopt;  // A cell may hold a block.
  for (Index number = 0; number <= kCountsLine + 1; ++number) {
    if (is_counts_line(lines.peek(number).value_or(""))) return StructureFormat::kSd;
  }
  if (is_whole_number(lines.peek(0).value_or("")) &&
      ends_in_coordinates(lines.peek(2).value_or(""))) {
    return StructureFormat::kXyz;
  }
  if (extension == ".sdf" || extension == ".sd" || extension == ".mol") return StructureFormat::kSd;
  if (extension == ".xyz" || extension == ".extxyz") return StructureFormat::kXyz;
  return std::nullopt;
}

StructureReader::StructureReader(const std::filesystem::path& path, LineReader& lines,
                                 StructureFormat format)
    : lines_(lines), format_(format) {
  constexpr std::size_t kSampleRecords = 1000;
  std::error_code unreadable;
  if (path != "-" && std::filesystem::is_regular_file(path, unreadable)) {
    LineReader scout(path, lines.options());
    while (const std::optional<Entry> entry = next_entry(scout)) add_columns(*entry);
  }
  while (ahead_.size() < kSampleRecords) {
    std::optional<Entry> entry = next_entry(lines_);
    if (!entry) break;
    add_columns(ahead_.emplace_back(std::move(*entry)));
  }
  if (ahead_.empty()) fail<FileError>("{}: the file is empty", lines.name());
  if (!columns_.contains("")) return;
  std::string name = format == StructureFormat::kSd ? "name" : "comment";
  while (columns_.contains(name)) name += '_';
  fields_[columns_[""]] = name;
}

std::optional<Entry> StructureReader::next_entry(LineReader& lines) const {
  return format_ == StructureFormat::kSd ? next_sd_record(lines) : next_xyz_frame(lines);
}

void StructureReader::add_columns(const Entry& entry) {
  for (const auto& [name, value] : entry.fields) {
    if (columns_.try_emplace(name, fields_.size()).second) fields_.push_back(name);
  }
  if (std::ssize(fields_) > lines_.options().max_columns) {
    fail<FileError>(
        "{}:{}: the records have more than {} different fields; --max-columns raises that",
        lines_.name(), entry.line, lines_.options().max_columns);
  }
}

bool StructureReader::read_row(Records& records) {
  std::optional<Entry> entry = ahead_.empty() ? next_entry(lines_) : std::move(ahead_.front());
  if (!ahead_.empty()) ahead_.pop_front();
  if (!entry) return false;
  std::vector<std::string> cells(fields_.size());
  cells.push_back(std::move(entry->structure));
  for (const auto& [name, value] : entry->fields) {
    const auto found = columns_.find(name);
    if (found == columns_.end()) {
      cells.push_back(fmt::format("{}={}", name, value));
    } else {
      std::string& cell = cells[found->second];
      cell.append(cell.empty() ? "" : "\n").append(value);
    }
  }
  records.start_row(entry->line);
  for (const std::string& cell : cells) records.add_cell(cell);
  return true;
}

}  // namespace molweave::detail
