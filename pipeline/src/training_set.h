// A table, read, parsed and split for training.
#pragma once

#include "labels.h"
#include "model_access.h"
#include "molweave/pipeline/train.h"
#include "parse_rows.h"

namespace molweave::detail {

/// Rows are numbered as the table's records throughout. Throws FileError for bad data.
class TrainingSet {
 public:
  TrainingSet(const std::filesystem::path& path, const TrainOptions& options,
              const TableNeeds& needs, const Preparation& preparation);

  const MoleculeTable& table() const { return table_; }
  const Records& records() const { return records_; }
  /// Molecules are empty in a row that failed.
  RowData data() const { return {parsed_.molecules, parsed_.descriptors}; }
  /// The same for all rows that hold the same molecules.
  std::string_view identity(Index row) const;
  /// The rows with a molecule and at least one label.
  std::span<const Index> usable_rows() const { return usable_; }
  const Split& split() const { return split_; }
  RowCounts counts() const;
  /// Each has a value.
  std::span<const std::optional<LabelColumn>> target_columns() const { return target_columns_; }

  /// These two are as `rows` show them.
  std::vector<Target> targets(std::span<const Index> rows) const;
  std::vector<Descriptor> descriptors(std::span<const Index> rows) const;
  Labels labels(std::span<const Target> targets) const;

 private:
  void parse(const ParseOptions& options);
  void take_targets(std::vector<Index> columns, std::optional<Index> splits_column);
  void split_by_column(Index column);
  void split_by_structure(const TrainOptions& options);

  MoleculeTable table_;
  Records records_;
  TargetChoices choices_;
  ParsedRows parsed_;
  std::vector<Index> usable_;
  Index failed_ = 0;
  std::vector<std::optional<LabelColumn>> target_columns_;
  Split split_;
};

/// Says what a careful user would want to know of the data before training on it.
void audit(const TrainingSet& set, std::span<const Target> targets, const Labels& labels);

}  // namespace molweave::detail
