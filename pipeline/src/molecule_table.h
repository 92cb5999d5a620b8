// A table that has a column of molecules.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "molweave/chem/parse.h"
#include "molweave/io/detail/table_reader.h"
#include "molweave/pipeline/input.h"

namespace molweave::detail {

struct TableNeeds {
  Representation representation = Representation::kBonds;
  /// Taken for the SMILES if the table has it and the options name no other.
  std::string_view usual_column;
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
  Index molecule_column() const { return molecule_column_; }
  MoleculeFormat format() const { return format_; }
  /// Whether the file is SD or XYZ, even if its molecules are read from a field of SMILES.
  bool holds_structures() const { return reader_.structure_format().has_value(); }
  /// Whether output should show the molecules, which no column does.
  bool gains_smiles() const;
  /// The name of the column of SMILES; empty for structures.
  std::string smiles_column_name() const;

  /// The column's name without padding.
  std::string column_name(Index column) const;
  /// By its exact name, or else in any case. Throws if two columns have the name.
  std::optional<Index> find_column(std::string_view name) const;
  /// Throws, listing the columns, if there is none.
  Index column(std::string_view name) const;

  /// Up to `most_rows` further rows; none at the end.
  Records read(Index most_rows);
  /// For labelled data: warns of rows that are too short, whose labels may have slipped.
  Records read_all();

  /// If a row has text past the last column, what it is; else empty. Its cells may have slipped.
  std::string surplus(const Records& records, Index row) const;
  /// Such as `train.csv:418: column "smiles"`.
  std::string place(const Records& records, Index row, Index column) const;

  void say(const std::string& message) const;

 private:
  void find_smiles(std::string_view wanted, std::string_view usual);
  void find_structures(std::string_view wanted, const TableNeeds& needs);
  void take_header(Index row);
  void make_up_header();

  TableReader reader_;
  std::function<void(std::string_view)> on_message_;
  Records sample_;  // The first rows, read to find the layout.
  Index next_in_sample_ = 0;
  std::vector<std::string> columns_;
  Index molecule_column_ = 0;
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
