#include "molweave/io/detail/table_reader.h"

#include <algorithm>
#include <limits>
#include <map>

#include "line_reader.h"
#include "molweave/core/detail/fail.h"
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

Records cut(std::string_view line, char delimiter) {
  Records records;
  records.start_row(0);
  split_delimited(line, delimiter, records);
  return records;
}

bool has_cell(const Records& line, TableReader::CellTest test, Index first_column = 0) {
  for (Index column = first_column; test != nullptr && column < line.width(0); ++column) {
    if (test(trimmed(line.cell(0, column)))) return true;
  }
  return false;
}

// The delimiter that sets off a SMILES in most lines, if one does, and that cuts the most lines
// into one number of cells. Ties go to the rarer letter, since decimal commas are common between
// semicolons and tabs, and the reverse is not.
std::optional<char> likeliest_delimiter(const std::vector<std::string>& sample,
                                        TableReader::CellTest resembles_smiles) {
  std::optional<char> best;
  std::pair<bool, Index> best_score(false, std::ssize(sample) / 3);
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    std::map<Index, Index> lines_by_width;
    Index most_lines = 0;
    Index with_smiles = 0;
    for (const std::string& line : sample) {
      const Records cells = cut(line, delimiter);
      // Bars also enclose a CXSMILES block.
      if (cells.width(0) < 2 || (delimiter == '|' && line.find(" |") != std::string::npos))
        continue;
      most_lines = std::max(most_lines, ++lines_by_width[cells.width(0)]);
      with_smiles += has_cell(cells, resembles_smiles) ? 1 : 0;
    }
    const std::pair score(2 * with_smiles >= std::ssize(sample), most_lines);
    if (score <= best_score) continue;
    best_score = score;
    best = delimiter;
  }
  return best;
}

// Whether most lines have a SMILES in a cell other than their first.
bool sets_off_later_smiles(const std::vector<std::string>& sample, char delimiter,
                           TableReader::CellTest resembles_smiles) {
  const auto has_one = [&](const std::string& line) {
    return has_cell(cut(line, delimiter), resembles_smiles, 1);
  };
  return 2 * std::ranges::count_if(sample, has_one) >= std::ssize(sample);
}

bool is_blank(const Records& records, Index row) {
  for (Index column = 0; column < records.width(row); ++column) {
    if (!trimmed(records.cell(row, column)).empty()) return false;
  }
  return true;
}

}  // namespace

TableReader::TableReader(const std::filesystem::path& path, const FileOptions& options,
                         CellTest resembles_smiles)
    : lines_(std::make_unique<LineReader>(path, options)), resembles_smiles_(resembles_smiles) {
  while (lines_->line_number() + 1 < options.header_line.value_or(0) && lines_->next()) {
  }
  const std::vector<std::string> sample = sample_of(*lines_);
  if (sample.empty()) return;
  const std::string extension = extension_of(path);
  if (options.delimiter) {
    if (options.delimiter != ' ') delimiter_ = options.delimiter;
  } else if (const auto format = detail::structure_format(*lines_, extension)) {
    structures_ = std::make_unique<StructureReader>(path, *lines_, *format);
    return;
  } else {
    choose_delimiter(sample, extension);
  }
  if (!delimiter_) count_list_fields(sample);
}

void TableReader::choose_delimiter(const std::vector<std::string>& sample,
                                   const std::string& extension) {
  const bool named_list =
      extension == ".smi" || extension == ".ism" || extension.ends_with("smiles");
  const Index list_lines = std::ranges::count_if(sample, [&](std::string_view line) {
    const std::string_view word = line.substr(0, line.find(' '));
    return resembles_smiles_ != nullptr && word != line &&
           word.find('\t') == std::string_view::npos && resembles_smiles_(word);
  });
  const bool looks_like_list = extension != ".csv" && 2 * list_lines > std::ssize(sample);
  if (!named_list) delimiter_ = likeliest_delimiter(sample, resembles_smiles_);
  // An id such as "NSC 123" starts as a list's line does.
  if (delimiter_ && looks_like_list &&
      !sets_off_later_smiles(sample, *delimiter_, resembles_smiles_))
    delimiter_.reset();
  const bool one_quoted_cell =
      sample.front().starts_with('"') && sample.front().find("\" \"") == std::string::npos;
  if (!delimiter_ && (extension == ".csv" || one_quoted_cell)) delimiter_ = ',';
}

// A list has a SMILES and a name, unless a header names its fields.
void TableReader::count_list_fields(const std::vector<std::string>& sample) {
  Records header;
  header.start_row(0);
  split_list_line(sample.front(), std::numeric_limits<Index>::max(), header);
  bool named = names_smiles(header.cell(0, 0)) || lines_->options().header_line > 0;
  for (Index field = 1; field < header.width(0); ++field)
    named |= lowered(header.cell(0, field)) == "smiles";
  if (!named) return;
  list_fields_ = std::max<Index>(header.width(0), 2);
  const auto has_tab = [](const std::string& line) { return line.find('\t') != std::string::npos; };
  if (!lines_->options().delimiter && std::ranges::all_of(sample, has_tab)) delimiter_ = '\t';
}

TableReader::~TableReader() = default;

const std::string& TableReader::name() const { return lines_->name(); }

std::string TableReader::encoding() const { return lines_->encoding(); }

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
    const Index row = records.size() - 1;
    if (const Index most = lines_->options().max_columns; records.width(row) > most) {
      fail<FileError>("{}:{}: the row has over {} columns; --max-columns raises that", name(),
                      records.line(row), most);
    }
    if (!is_blank(records, row)) {
      last_width_ = records.width(row);
      return true;
    }
    records.drop_last_row();
  }
  return false;
}

bool TableReader::is_row_of_its_own(std::string_view line) const {
  const Records cells = cut(line, delimiter_.value_or(','));
  return last_width_ > 1 && cells.width(0) == last_width_ && has_cell(cells, resembles_smiles_);
}

// An open quote takes in more lines only if one of them closes it soundly, and none is a whole row
// with a molecule. Otherwise it was a stray, and costs no row but its own.
void TableReader::read_delimited(std::string_view line, Records& records) {
  if (split_delimited(line, *delimiter_, records) != Quoting::kOpen) return;
  const bool first_is_whole = records.width(records.size() - 1) == last_width_;
  std::string joined(line);
  for (Index extra = 0; extra < kMostLinesInRecord && !lines_->is_too_long(joined.size());) {
    const std::optional<std::string_view> next = lines_->peek(extra++);
    if (!next || (first_is_whole && is_row_of_its_own(*next))) return;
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
