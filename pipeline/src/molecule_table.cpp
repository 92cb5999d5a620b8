#include "molecule_table.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "molweave/chem/detail/smiles_text.h"
#include "molweave/core/detail/fail.h"
#include "parse_cell.h"

namespace molweave::detail {
namespace {

constexpr Index kSampleRows = 100;
constexpr Index kMostTitleRows = 20;
constexpr Index kNoRow = -1;

// One past the row's last cell that is not blank.
Index used_width(const Records& records, Index row) {
  Index width = records.width(row);
  while (width > 0 && trimmed(records.cell(row, width - 1)).empty()) --width;
  return width;
}

std::vector<Index> first_numbers(Index count) {
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

MoleculeTable::MoleculeTable(const std::filesystem::path& path, const InputOptions& options,
                             std::string_view usual_column)
    : reader_(path), on_message_(options.on_message) {
  if (options.smiles_columns.size() > 1) {
    fail<InvalidArgument>("{} SMILES columns were named; a model takes one",
                          options.smiles_columns.size());
  }
  while (sample_.size() < kSampleRows && reader_.read_row(sample_)) {
  }
  if (sample_.size() == 0) fail<FileError>("{}: the file is empty", name());
  if (!options.smiles_columns.empty()) {
    find_layout(options.smiles_columns.front());
    return;
  }
  const bool has_usual = !usual_column.empty() && named_header_row(usual_column) != kNoRow;
  find_layout(has_usual ? usual_column : "");
}

// The row near the top that names the SMILES column: by the name `wanted`, or else by any name
// that says so. A title may mention SMILES too, but has fewer cells; a row below a molecule is
// data.
Index MoleculeTable::named_header_row(std::string_view wanted) const {
  Index best = kNoRow;
  for (Index row = 0; row < std::min(sample_.size(), kMostTitleRows); ++row) {
    for (Index column = 0; column < sample_.width(row); ++column) {
      const std::string_view cell = trimmed(sample_.cell(row, column));
      const bool fuller = best == kNoRow || used_width(sample_, row) > used_width(sample_, best);
      if (fuller && (wanted.empty() ? names_smiles(cell) : cell == trimmed(wanted))) best = row;
    }
    for (Index column = 0; column < sample_.width(row) && best != row; ++column) {
      const std::string_view cell = trimmed(sample_.cell(row, column));
      if (cell.size() > 2 && resembles_smiles(cell) && parse_smiles(cell).ok()) return best;
    }
  }
  return best;
}

// Ids such as "CO" parse too, so columns are compared by the atoms in them.
Index MoleculeTable::likeliest_smiles_column(std::span<const Index> candidates,
                                             Index first_row) const {
  if (candidates.size() == 1) return candidates.front();
  std::vector<Index> atoms(candidates.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    for (Index row = first_row; row < sample_.size(); ++row) {
      const std::string_view cell = trimmed(sample_.cell(row, candidates[i]));
      if (resembles_smiles(cell)) atoms[i] += std::ssize(parse_smiles(cell).molecule.atoms);
    }
  }
  const Index most = *std::ranges::max_element(atoms);
  std::vector<Index> likely;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (4 * atoms[i] > most) likely.push_back(candidates[i]);
  }
  if (likely.size() == 1) return likely.front();
  if (likely.empty()) {
    fail<FileError>("{}: no column holds SMILES; the first row has {}", name(),
                    list_columns(candidates));
  }
  fail<FileError>("{}: columns {} all hold SMILES; choose one with --smiles-columns", name(),
                  list_columns(likely));
}

void MoleculeTable::take_header(Index row) {
  columns_.clear();
  for (Index column = 0; column < sample_.width(row); ++column) {
    columns_.emplace_back(sample_.cell(row, column));
  }
  next_in_sample_ = row + 1;
}

void MoleculeTable::make_up_header() {
  Index width = 0;
  for (Index row = 0; row < sample_.size(); ++row)
    width = std::max(width, used_width(sample_, row));
  columns_.clear();
  for (Index column = 0; column < width; ++column) {
    columns_.push_back(column == smiles_column_ ? "smiles"
                       : reader_.delimiter()    ? fmt::format("column_{}", column + 1)
                                                : "name");
  }
  next_in_sample_ = 0;
}

void MoleculeTable::find_layout(std::string_view wanted) {
  const Index header = named_header_row(wanted);
  take_header(std::max<Index>(header, 0));
  if (header > 0) say(fmt::format("{}: the header is on line {}", name(), sample_.line(header)));

  std::vector<Index> candidates = first_numbers(reader_.delimiter() ? std::ssize(columns_) : 1);
  if (header != kNoRow && wanted.empty()) {
    std::erase_if(candidates, [&](Index column) { return !names_smiles(columns_[column]); });
  }
  if (candidates.empty()) candidates = {0};
  if (header == kNoRow || wanted.empty()) {
    smiles_column_ = likeliest_smiles_column(candidates, header + 1);
  }
  // A list's header says "SMILES" or is not taken for one, since a bad row is better than a lost
  // one.
  const bool list = !reader_.delimiter();
  if (header == kNoRow && (list || resembles_smiles(trimmed(columns_[smiles_column_])))) {
    make_up_header();
    if (!list) say(fmt::format("{}: there is no header", name()));
  } else if (header == kNoRow && wanted.empty()) {
    say(fmt::format("{}: SMILES are in column {}", name(), in_quotes(column_name(smiles_column_))));
  }
  if (!wanted.empty()) smiles_column_ = column(wanted);
}

std::string MoleculeTable::column_name(Index column) const {
  return std::string(trimmed(columns_[column]));
}

std::optional<Index> MoleculeTable::find_column(std::string_view name) const {
  std::optional<Index> found;
  for (Index column = 0; column < std::ssize(columns_); ++column) {
    if (trimmed(columns_[column]) != trimmed(name)) continue;
    if (found) {
      fail<FileError>("{}: columns {} and {} are both named {}; rename one", this->name(),
                      *found + 1, column + 1, in_quotes(name));
    }
    found = column;
  }
  return found;
}

Index MoleculeTable::column(std::string_view name) const {
  if (const std::optional<Index> found = find_column(name)) return *found;
  fail<FileError>("{}: no column is named {}; the columns are {}", this->name(), in_quotes(name),
                  list_columns(first_numbers(std::ssize(columns_))));
}

std::string MoleculeTable::list_columns(std::span<const Index> numbers) const {
  std::string list;
  for (const Index column : numbers)
    list += (list.empty() ? "" : ", ") + in_quotes(column_name(column));
  return list;
}

Records MoleculeTable::read(Index most_rows) {
  Records records;
  while (records.size() < most_rows && next_in_sample_ < sample_.size()) {
    records.add_row(sample_, next_in_sample_++);
  }
  while (records.size() < most_rows && reader_.read_row(records)) {
  }
  return records;
}

Records MoleculeTable::read_all() { return read(std::numeric_limits<Index>::max()); }

std::string MoleculeTable::surplus(const Records& records, Index row) const {
  const Index expected = std::ssize(columns_);
  if (records.width(row) <= expected) return {};
  const Index width = used_width(records, row);
  if (width <= expected) return {};
  std::string message = fmt::format("{} cells for {} columns; left over:", width, expected);
  for (Index column = expected; column < width; ++column) {
    message.append(" \"").append(records.cell(row, column)).append("\"");
  }
  return message;
}

std::string MoleculeTable::place(const Records& records, Index row, Index column) const {
  return fmt::format("{}:{}: column {}", name(), records.line(row), in_quotes(column_name(column)));
}

void MoleculeTable::say(const std::string& message) const {
  if (on_message_) on_message_(message);
}

void FailureLog::add(const Records& records, Index row, std::string_view error) {
  constexpr Index kMostTold = 5;
  if (++count_ <= kMostTold) {
    table_.say(fmt::format("{}: {}", table_.place(records, row, table_.smiles_column()), error));
  } else if (count_ == kMostTold + 1) {
    table_.say(fmt::format("{}: further rows that fail are only counted", table_.name()));
  }
}

}  // namespace molweave::detail
