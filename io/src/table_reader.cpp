#include "molweave/io/detail/table_reader.h"

#include <algorithm>
#include <limits>
#include <map>

#include "line_reader.h"
#include "molweave/io/detail/cell_text.h"
#include "split_line.h"
#include "structure_reader.h"

namespace molweave::detail {
namespace {

constexpr Index kSampleLines = 30;
constexpr Index kMostLinesInRecord = 1000;

std::string extension_of(std::filesystem::path path) {
  if (lowered(path.extension().string()) == ".gz") path.replace_extension();
  return lowered(path.extension().string());
}

std::vector<std::string> sample_of(LineReader& lines) {
  std::vector<std::string> sample;
  for (Index ahead = 0; ahead < kSampleLines; ++ahead) {
    const std::optional<std::string_view> line = lines.peek(ahead);
    if (line && !trimmed(*line).empty()) sample.emplace_back(*line);
  }
  return sample;
}

// The delimiter that cuts the most lines into one number of cells. Ties go to the rarer letter,
// since decimal commas are common between semicolons and tabs, and the reverse is not.
std::optional<char> likeliest_delimiter(const std::vector<std::string>& sample) {
  std::optional<char> best;
  Index most_lines = std::ssize(sample) / 3;
  for (const char delimiter : {'\t', ';', ','}) {
    std::map<Index, Index> lines_by_width;
    Records records;
    for (const std::string& line : sample) {
      records.start_row(0);
      split_delimited(line, delimiter, records);
      const Index width = records.width(records.size() - 1);
      if (width > 1 && ++lines_by_width[width] > most_lines) {
        most_lines = lines_by_width[width];
        best = delimiter;
      }
    }
  }
  return best;
}

bool is_blank(const Records& records, Index row) {
  for (Index column = 0; column < records.width(row); ++column) {
    if (!trimmed(records.cell(row, column)).empty()) return false;
  }
  return true;
}

}  // namespace

TableReader::TableReader(const std::filesystem::path& path,
                         bool (*resembles_smiles)(std::string_view))
    : lines_(std::make_unique<LineReader>(path)) {
  const std::vector<std::string> sample = sample_of(*lines_);
  if (sample.empty()) return;
  const std::string extension = extension_of(path);
  if (const auto format = detail::structure_format(*lines_, extension)) {
    structures_ = std::make_unique<StructureReader>(path, *lines_, *format);
    return;
  }
  const bool named_list =
      extension == ".smi" || extension == ".ism" || extension.ends_with("smiles");
  const Index list_lines = std::ranges::count_if(sample, [&](std::string_view line) {
    const std::string_view word = line.substr(0, line.find(' '));
    return resembles_smiles != nullptr && word != line &&
           word.find('\t') == std::string_view::npos && resembles_smiles(word);
  });
  const bool looks_like_list = extension != ".csv" && 2 * list_lines > std::ssize(sample);
  if (!named_list && !looks_like_list) delimiter_ = likeliest_delimiter(sample);
  if (!delimiter_ && (extension == ".csv" || sample.front().starts_with('"'))) delimiter_ = ',';
  if (delimiter_) return;

  // A list has a SMILES and a name, unless a header names its fields.
  Records header;
  header.start_row(0);
  split_list_line(sample.front(), std::numeric_limits<Index>::max(), header);
  bool named = names_smiles(header.cell(0, 0));
  for (Index field = 1; field < header.width(0); ++field)
    named |= lowered(header.cell(0, field)) == "smiles";
  if (!named) return;
  list_fields_ = std::max<Index>(header.width(0), 2);
  const auto has_tab = [](const std::string& line) { return line.find('\t') != std::string::npos; };
  if (std::ranges::all_of(sample, has_tab)) delimiter_ = '\t';
}

TableReader::~TableReader() = default;

const std::string& TableReader::name() const { return lines_->name(); }

std::optional<StructureFormat> TableReader::structure_format() const {
  return structures_ ? std::optional(structures_->format()) : std::nullopt;
}

const std::vector<std::string>& TableReader::fields() const { return structures_->fields(); }

bool TableReader::read_row(Records& records) {
  if (structures_) return structures_->read_row(records);
  while (const std::optional<std::string_view> line = lines_->next()) {
    records.start_row(lines_->line_number());
    if (delimiter_) {
      read_delimited(*line, records);
    } else {
      split_list_line(*line, list_fields_, records);
    }
    if (!is_blank(records, records.size() - 1)) return true;
    records.drop_last_row();
  }
  return false;
}

// An open quote takes in more lines only if one of them closes it soundly. Otherwise it was a
// stray, and costs no row but its own.
void TableReader::read_delimited(std::string_view line, Records& records) {
  if (split_delimited(line, *delimiter_, records) != Quoting::kOpen) return;
  std::string joined(line);
  for (Index extra = 0; extra < kMostLinesInRecord && joined.size() < LineReader::kMaxLineBytes;) {
    const std::optional<std::string_view> next = lines_->peek(extra++);
    if (!next) return;
    joined += *next;
    if (next->find('"') == std::string_view::npos) continue;
    Records whole;
    whole.start_row(lines_->line_number());
    const Quoting quoting = split_delimited(joined, *delimiter_, whole);
    if (quoting == Quoting::kStray) return;
    if (quoting == Quoting::kOpen) continue;
    records.drop_last_row();
    records.add_row(whole, 0);
    while (extra-- > 0) lines_->next();
    return;
  }
}

}  // namespace molweave::detail
