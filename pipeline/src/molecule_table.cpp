#include "molecule_table.h"

#include <algorithm>
#include <limits>

#include "molweave/chem/detail/smiles_text.h"
#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"
#include "table_layout.h"

namespace molweave::detail {

MoleculeTable::MoleculeTable(const std::filesystem::path& path, const InputOptions& options,
                             const TableNeeds& needs)
    : reader_(path, resembles_smiles), on_message_(options.on_message) {
  const std::vector<std::string>& named = options.smiles_columns;
  if (named.size() > 1)
    fail<InvalidArgument>("{} SMILES columns were named; a model takes one", named.size());
  const std::string_view wanted = named.empty() ? std::string_view() : named.front();
  holds_structures() ? find_structures(wanted, needs) : find_smiles(wanted, needs.usual_column);
}

void MoleculeTable::find_structures(std::string_view wanted, const TableNeeds& needs) {
  columns_ = reader_.fields();
  const bool is_xyz = reader_.structure_format() == StructureFormat::kXyz;
  if (!wanted.empty()) {
    molecule_column_ = column(wanted);
  } else if (is_xyz && needs.representation != Representation::kGeometry) {
    const auto found = std::ranges::find_if(columns_, names_smiles);
    if (found == columns_.end()) {
      fail<FileError>(
          "{}: XYZ has no bonds and this file no field of SMILES, so it serves only a model that "
          "reads coordinates",
          name());
    }
    molecule_column_ = found - columns_.begin();
    say(fmt::format("{}: XYZ has no bonds, so molecules are read from the field {}", name(),
                    in_quotes(*found)));
  } else {
    molecule_column_ = std::ssize(columns_);
    format_ = is_xyz ? MoleculeFormat::kXyz : MoleculeFormat::kMolBlock;
  }
}

void MoleculeTable::find_smiles(std::string_view wanted, std::string_view usual) {
  constexpr Index kSampleRows = 100;
  while (sample_.size() < kSampleRows && reader_.read_row(sample_)) {
  }
  if (sample_.size() == 0) fail<FileError>("{}: the file is empty", name());

  TableLayout layout;
  try {
    layout = find_layout(sample_, {.wanted = wanted, .usual = usual, .is_list = !delimiter()});
  } catch (const FileError& error) {
    fail<FileError>("{}: {}", name(), error.what());
  }
  molecule_column_ = layout.smiles_column;
  layout.header_row ? take_header(*layout.header_row) : make_up_header();
  if (!wanted.empty()) {
    molecule_column_ = column(wanted);
  } else if (layout.found_by_content) {
    say(fmt::format("{}: SMILES are in column {}", name(), molecule_column_ + 1));
  }
}

void MoleculeTable::take_header(Index row) {
  for (Index column = 0; column < std::max(sample_.width(row), molecule_column_ + 1); ++column) {
    columns_.emplace_back(sample_.cell(row, column));
  }
  next_in_sample_ = row + 1;
  if (row > 0) say(fmt::format("{}: the header is on line {}", name(), sample_.line(row)));
}

void MoleculeTable::make_up_header() {
  Index width = 0;
  for (Index row = 0; row < sample_.size(); ++row)
    width = std::max(width, used_width(sample_, row));
  for (Index column = 0; column < width; ++column) {
    columns_.push_back(column == molecule_column_    ? "smiles"
                       : !delimiter() && column == 1 ? "name"
                                                     : fmt::format("column_{}", column + 1));
  }
  if (delimiter()) say(fmt::format("{}: there is no header", name()));
}

bool MoleculeTable::gains_smiles() const {
  return format_ == MoleculeFormat::kMolBlock && std::ranges::none_of(columns_, names_smiles);
}

std::string MoleculeTable::smiles_column_name() const {
  return format_ == MoleculeFormat::kSmiles ? column_name(molecule_column_) : "";
}

std::string MoleculeTable::column_name(Index column) const {
  return std::string(trimmed(columns_[column]));
}

std::optional<Index> MoleculeTable::find_column(std::string_view name) const {
  std::vector<Index> exact;
  std::vector<Index> in_any_case;
  for (Index column = 0; column < std::ssize(columns_); ++column) {
    if (column_name(column) == trimmed(name)) exact.push_back(column);
    if (lowered(column_name(column)) == lowered(trimmed(name))) in_any_case.push_back(column);
  }
  const std::vector<Index>& found = exact.empty() ? in_any_case : exact;
  if (found.size() > 1) {
    fail<FileError>("{}: columns {} and {} are both named {}; rename one", this->name(),
                    found[0] + 1, found[1] + 1, in_quotes(name));
  }
  return found.empty() ? std::nullopt : std::optional(found.front());
}

Index MoleculeTable::column(std::string_view name) const {
  if (const std::optional<Index> found = find_column(name)) return *found;
  fail<FileError>("{}: no column is named {}; the columns are {}", this->name(), in_quotes(name),
                  quoted_list(columns_));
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

Records MoleculeTable::read_all() {
  Records records = read(std::numeric_limits<Index>::max());
  std::vector<Index> short_lines;
  for (Index row = 0; row < records.size() && delimiter(); ++row) {
    if (records.width(row) < std::ssize(columns_)) short_lines.push_back(records.line(row));
  }
  if (!short_lines.empty()) {
    say(fmt::format(
        "{}:{}: warning: too few cells, so the last columns are taken as blank; such rows: {}",
        name(), short_lines.front(), short_lines.size()));
  }
  return records;
}

std::string MoleculeTable::surplus(const Records& records, Index row) const {
  const Index expected = std::ssize(columns_) + (holds_structures() ? 1 : 0);
  if (records.width(row) <= expected) return {};
  const Index width = used_width(records, row);
  if (width <= expected) return {};
  std::string message = holds_structures()
                            ? "fields that the first records lacked:"
                            : fmt::format("{} cells for {} columns; left over:", width, expected);
  for (Index column = expected; column < width; ++column) {
    message.append(" \"").append(records.cell(row, column)).append("\"");
  }
  return message;
}

std::string MoleculeTable::place(const Records& records, Index row, Index column) const {
  if (column == std::ssize(columns_)) return fmt::format("{}:{}", name(), records.line(row));
  return fmt::format("{}:{}: column {}", name(), records.line(row), in_quotes(column_name(column)));
}

void MoleculeTable::say(const std::string& message) const {
  if (on_message_) on_message_(message);
}

void FailureLog::add(const Records& records, Index row, std::string_view error) {
  constexpr Index kMostTold = 5;
  if (++count_ <= kMostTold) {
    table_.say(fmt::format("{}: {}", table_.place(records, row, table_.molecule_column()), error));
  } else if (count_ == kMostTold + 1) {
    table_.say(fmt::format("{}: further rows that fail are only counted", table_.name()));
  }
}

}  // namespace molweave::detail
