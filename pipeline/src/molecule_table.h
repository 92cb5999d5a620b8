// A table that has a column of molecules.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "molweave/io/detail/table_reader.h"
#include "molweave/pipeline/input.h"

namespace molweave::detail {

/// Finds the header and the SMILES column, then streams the rows below. Throws FileError.
class MoleculeTable {
 public:
  /// `usual_column` is taken for the SMILES if the table has it and `options` name no other.
  MoleculeTable(const std::filesystem::path& path, const InputOptions& options,
                std::string_view usual_column = {});

  const std::string& name() const { return reader_.name(); }
  std::optional<char> delimiter() const { return reader_.delimiter(); }
  /// As typed. A table without a header gets made-up names.
  const std::vector<std::string>& columns() const { return columns_; }
  Index smiles_column() const { return smiles_column_; }

  /// The column's name without padding.
  std::string column_name(Index column) const;
  /// By its exact name, or else in any case. Throws if two columns have the name.
  std::optional<Index> find_column(std::string_view name) const;
  /// Throws, listing the columns, if there is none.
  Index column(std::string_view name) const;
  /// Such as `"a", "b"`.
  std::string list_columns(std::span<const Index> numbers) const;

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
  void take_header(Index row);
  void make_up_header();

  TableReader reader_;
  std::function<void(std::string_view)> on_message_;
  Records sample_;  // The first rows, read to find the layout.
  Index next_in_sample_ = 0;
  std::vector<std::string> columns_;
  Index smiles_column_ = 0;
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
