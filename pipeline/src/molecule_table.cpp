#include "molecule_table.h"

#include <algorithm>
#include <limits>
#include <map>

#include "molweave/chem/detail/smiles_text.h"
#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"
#include "table_layout.h"

namespace molweave::detail {

MoleculeTable::MoleculeTable(const std::filesystem::path& path, const InputOptions& options,
                             const TableNeeds& needs)
    : reader_(path, options.file, resembles_smiles), options_(options) {
  constexpr Index kSampleRows = 100;
  const Index named = std::ssize(options.smiles_columns);
  if (named > 0 && named != needs.components) {
    fail<InvalidArgument>(
        "{} SMILES columns were named, and {} needed", named,
        needs.components == 1 ? "one is" : fmt::format("{} are", needs.components));
  }
  while (sample_.size() < kSampleRows && reader_.read_row(sample_)) {
  }
  if (sample_.size() == 0) fail<FileError>("{}: the file is empty", name());
  holds_structures() ? find_structures(needs) : find_smiles(needs);
  find_descriptors(needs);
}

void MoleculeTable::find_structures(const TableNeeds& needs) {
  columns_ = reader_.fields();
  const bool is_xyz = reader_.structure_format() == StructureFormat::kXyz;
  if (!options_.smiles_columns.empty() || needs.components > 1) {
    find_components(needs);
  } else if (is_xyz && needs.representation != Representation::kGeometry) {
    const auto found = std::ranges::find_if(columns_, names_smiles);
    if (found == columns_.end()) {
      fail<FileError>(
          "{}: XYZ has no bonds and this file no field of SMILES, so it serves only a model that "
          "reads coordinates",
          name());
    }
    molecule_columns_ = {found - columns_.begin()};
  } else {
    molecule_columns_ = {std::ssize(columns_)};
    format_ = is_xyz ? MoleculeFormat::kXyz : MoleculeFormat::kMolBlock;
  }
  announce({});
}

void MoleculeTable::find_smiles(const TableNeeds& needs) {
  const auto first_of = [](const std::vector<std::string>& names) {
    return names.empty() ? std::string_view() : names.front();
  };
  const std::optional<Index> header_line = options_.file.header_line;
  TableLayout layout;
  try {
    layout = find_layout(
        sample_, {.wanted = first_of(options_.smiles_columns),
                  .usual = first_of(needs.usual_columns),
                  .is_list = !delimiter(),
                  .has_header = header_line ? std::optional(*header_line > 0) : std::nullopt,
                  .any_will_do = needs.components > 1 || !options_.smiles_columns.empty()});
  } catch (const FileError& error) {
    fail<FileError>("{}: {}", name(), error.what());
  }
  molecule_columns_ = {layout.smiles_column};
  layout.header_row ? take_header(*layout.header_row) : make_up_header();
  if (!options_.smiles_columns.empty() || needs.components > 1) find_components(needs);
  announce(layout.header_row);
}

// By the names given, or those that the model knows. If it knows none, in the order of the file.
void MoleculeTable::find_components(const TableNeeds& needs) {
  const auto is_here = [&](const std::string& name) { return find_column(name).has_value(); };
  const bool usual =
      options_.smiles_columns.empty() && std::ranges::all_of(needs.usual_columns, is_here);
  molecule_columns_.clear();
  for (const std::string& name : usual ? needs.usual_columns : options_.smiles_columns)
    molecule_columns_.push_back(column(name));
  if (molecule_columns_.empty() && needs.usual_columns.empty())
    molecule_columns_ = columns_of_molecules(sample_, next_in_sample_, std::ssize(columns_));
  if (std::ssize(molecule_columns_) == needs.components) return;
  fail<FileError>(
      "{}: the model takes {} molecules in a row{}; name their columns, in order, with "
      "--smiles-columns",
      name(), needs.components,
      needs.usual_columns.empty() ? "" : ", " + quoted_list(needs.usual_columns));
}

void MoleculeTable::find_descriptors(const TableNeeds& needs) {
  const std::vector<std::string>& named = options_.descriptor_columns;
  if (needs.descriptors && !named.empty() && named.size() != needs.descriptors->size()) {
    fail<InvalidArgument>("{} descriptor columns were named; the model has {}", named.size(),
                          needs.descriptors->size());
  }
  for (const std::string& name : named.empty() && needs.descriptors ? *needs.descriptors : named) {
    if (is_input(column(name)))
      fail<InvalidArgument>("column {} is given two roles", in_quotes(name));
    descriptor_columns_.emplace_back(column(name), number_format(sample_, column(name)));
  }
}

void MoleculeTable::announce(std::optional<Index> header_row) const {
  static const std::map<char, std::string> kDelimiters = {
      {',', "commas"}, {';', "semicolons"}, {'\t', "tabs"}, {'|', "bars"}, {' ', "spaces"}};
  const char mark = delimiter().value_or(' ');
  std::string form = kDelimiters.contains(mark) ? kDelimiters.at(mark) : in_quotes({&mark, 1});
  form +=
      header_row ? fmt::format(", header on line {}", sample_.line(*header_row)) : ", no header";
  if (holds_structures())
    form = reader_.structure_format() == StructureFormat::kXyz ? "XYZ" : "SDF";
  const std::vector<std::string> names = smiles_column_names();
  say(fmt::format("{}: {}, {}{}", name(), reader_.encoding(), form,
                  names.empty() ? "" : ", SMILES in " + quoted_list(names)));
}

void MoleculeTable::take_header(Index row) {
  std::map<Index, Index> rows_by_width;
  for (Index below = row + 1; below < sample_.size(); ++below) {
    if (++rows_by_width[sample_.width(below)] > rows_by_width[usual_width_])
      usual_width_ = sample_.width(below);
  }
  // R writes no header above its row names.
  const Index smiles = molecule_columns_.front();
  if (usual_width_ == sample_.width(row) + 1 && smiles > 0 &&
      names_smiles(sample_.cell(row, smiles - 1)))
    columns_.emplace_back();
  for (Index column = 0; column < sample_.width(row) || std::ssize(columns_) <= smiles; ++column) {
    columns_.emplace_back(sample_.cell(row, column));
  }
  next_in_sample_ = row + 1;
}

void MoleculeTable::make_up_header() {
  Index width = 0;
  for (Index row = 0; row < sample_.size(); ++row)
    width = std::max(width, used_width(sample_, row));
  for (Index column = 0; column < width; ++column) {
    columns_.push_back(column == molecule_columns_.front() ? "smiles"
                       : !delimiter() && column == 1       ? "name"
                                                           : fmt::format("column_{}", column + 1));
  }
}

bool MoleculeTable::is_input(Index column) const {
  return std::ranges::count(molecule_columns_, column) > 0 ||
         std::ranges::any_of(descriptor_columns_,
                             [&](const auto& entry) { return entry.first == column; });
}

std::optional<Index> MoleculeTable::companion(Index column,
                                              std::initializer_list<std::string_view> words) const {
  const auto bare = [&](Index number) {
    std::string name = lowered(columns_[number]);
    std::erase_if(name,
                  [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
    return name;
  };
  std::string stem = bare(column);
  if (stem.ends_with("value")) stem.resize(stem.size() - 5);
  for (Index other = 0; other < std::ssize(columns_); ++other) {
    const std::string name = bare(other);
    if (other != column && name.starts_with(stem) &&
        std::ranges::count(words, name.substr(stem.size())) > 0)
      return other;
  }
  return std::nullopt;
}

bool MoleculeTable::gains_smiles() const {
  return format_ == MoleculeFormat::kMolBlock && std::ranges::none_of(columns_, names_smiles);
}

std::vector<std::string> MoleculeTable::smiles_column_names() const {
  std::vector<std::string> names;
  for (const Index column : molecule_columns_) {
    if (format_ == MoleculeFormat::kSmiles) names.push_back(column_name(column));
  }
  return names;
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

std::string MoleculeTable::misfit(const Records& records, Index row) const {
  const Index width = records.width(row);
  const Index expected = std::ssize(columns_);
  if (holds_structures()) return {};
  if (!delimiter() && expected > 2 && width < expected) {
    return fmt::format("{} cells for {} columns, and spaces do not show which are blank", width,
                       expected);
  }
  const bool pushed_out = usual_width_ > 0 && width > std::max(expected, usual_width_) &&
                          used_width(records, row) == expected;
  return pushed_out ? fmt::format("{} cells for {} columns", width, expected) : "";
}

std::string MoleculeTable::place(const Records& records, Index row, Index column) const {
  return fmt::format("{}:{}: column {}", name(), records.line(row), in_quotes(column_name(column)));
}

std::string MoleculeTable::place(const Records& records, Index row) const {
  const bool one_cell = format_ == MoleculeFormat::kSmiles &&
                        molecule_columns_.size() + descriptor_columns_.size() == 1;
  return one_cell ? place(records, row, molecule_columns_.front())
                  : fmt::format("{}:{}", name(), records.line(row));
}

void MoleculeTable::say(const std::string& message) const {
  if (options_.on_message) options_.on_message(message);
}

void FailureLog::add(const Records& records, Index row, std::string_view error) {
  constexpr Index kMostTold = 5;
  if (++count_ <= kMostTold) {
    table_.say(fmt::format("{}: {}", table_.place(records, row), error));
  } else if (count_ == kMostTold + 1) {
    table_.say(fmt::format("{}: further rows that fail are only counted", table_.name()));
  }
}

}  // namespace molweave::detail
