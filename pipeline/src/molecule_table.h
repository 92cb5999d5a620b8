// A table that has a column of molecules.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "molweave/chem/parse.h"
#include "molweave/io/detail/table_reader.h"
#include "molweave/pipeline/input.h"
#include "number_column.h"

namespace molweave::detail {

struct TableNeeds {
  Representation representation = Representation::kBonds;
  Index components = 1;
  /// Taken for the SMILES if the table has them and the options name no others.
  std::vector<std::string> usual_columns;
  /// Likewise. Absent if any number will do.
  std::optional<std::vector<std::string>> descriptors;
};

/// Finds the header and the molecules, then streams the rows below. Throws FileError.
class MoleculeTable {
 public:
  MoleculeTable(const std::filesystem::path& path, const InputOptions& options,
                const TableNeeds& needs = {});

  const std::string& name() const { return reader_.name(); }
  std::optional<char> delimiter() const { return reader_.delimiter(); }
  /// As typed. A table without a header gets made-up names.
  const std::vector<std::string>& columns() const { return columns_; }
  /// Structures come in a cell past the last column.
  const std::vector<Index>& molecule_columns() const { return molecule_columns_; }
  const std::vector<std::pair<Index, NumberFormat>>& descriptor_columns() const {
    return descriptor_columns_;
  }
  /// Whether the column is one of those.
  bool is_input(Index column) const;
  NumberFormat number_format(const Records& records, Index column) const {
    return {records, column, delimiter(), options_.file.decimal_mark};
  }
  const MoleculeLimits& limits() const { return options_.limits; }
  MoleculeFormat format() const { return format_; }
  /// Whether the file is SD or XYZ, even if its molecules are read from a field of SMILES.
  bool holds_structures() const { return reader_.structure_format().has_value(); }
  /// Whether output should show the molecules, which no column does.
  bool gains_smiles() const;
  /// None for structures.
  std::vector<std::string> smiles_column_names() const;

  /// The column's name without padding.
  std::string column_name(Index column) const;
  /// By its exact name, or else in any case. Throws if two columns have the name.
  std::optional<Index> find_column(std::string_view name) const;
  /// Throws, listing the columns, if there is none.
  Index column(std::string_view name) const;
  /// The column that is named like this one, but with one of `words` for "value" or after it all:
  /// "Standard Units" for "Standard Value".
  std::optional<Index> companion(Index column, std::initializer_list<std::string_view> words) const;

  /// Up to `most_rows` further rows; none at the end.
  Records read(Index most_rows);
  /// For labelled data: warns of rows that are too short, whose labels may have slipped.
  Records read_all();

  /// If a row has text past the last column, what it is; else empty. Its cells may have slipped.
  std::string surplus(const Records& records, Index row) const;
  /// Any other sign that they have, which matters only if cells beyond the first are read.
  std::string misfit(const Records& records, Index row) const;
  /// Such as `train.csv:418: column "smiles"`.
  std::string place(const Records& records, Index row, Index column) const;
  /// That of the row's molecule.
  std::string place(const Records& records, Index row) const;

  void say(const std::string& message) const;

 private:
  void find_smiles(const TableNeeds& needs);
  void find_structures(const TableNeeds& needs);
  void find_components(const TableNeeds& needs);
  void find_descriptors(const TableNeeds& needs);
  void announce(std::optional<Index> header_row) const;
  void take_header(Index row);
  void make_up_header();

  TableReader reader_;
  InputOptions options_;
  Records sample_;  // The first rows, read to find the layout.
  Index next_in_sample_ = 0;
  Index usual_width_ = 0;
  std::vector<std::string> columns_;
  std::vector<Index> molecule_columns_;
  std::vector<std::pair<Index, NumberFormat>> descriptor_columns_;
  MoleculeFormat format_ = MoleculeFormat::kSmiles;
};

/// Tells of the first few rows that failed, and counts them all.
class FailureLog {
 public:
  explicit FailureLog(const MoleculeTable& table) : table_(table) {}

  void add(const Records& records, Index row, std::string_view error);
  Index count() const { return count_; }

 private:
  const MoleculeTable& table_;
  Index count_ = 0;
};

}  // namespace molweave::detail
