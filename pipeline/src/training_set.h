// A table, read, parsed and split for training.
#pragma once

#include "molweave/pipeline/train.h"
#include "parse_rows.h"

namespace molweave::detail {

/// Rows are numbered as the table's records throughout. Throws FileError for bad data.
class TrainingSet {
 public:
  TrainingSet(const std::filesystem::path& path, const TrainOptions& options);

  const MoleculeTable& table() const { return table_; }
  const Records& records() const { return records_; }
  /// Empty for a row that failed.
  std::span<const Molecule> molecules() const { return parsed_.molecules; }
  /// The rows with a molecule and at least one label.
  std::span<const Index> usable_rows() const { return usable_; }
  const Split& split() const { return split_; }
  RowCounts counts() const;

  /// The targets as `rows` show them.
  std::vector<Target> targets(std::span<const Index> rows) const;
  /// [records, targets].
  std::vector<double> labels(std::span<const Target> targets) const;

 private:
  void parse(const ParseOptions& options);
  void check_targets(std::optional<Index> splits_column) const;
  void drop_unlabelled();
  void split_by_column(Index column);
  void split_by_structure(const TrainOptions& options);

  MoleculeTable table_;
  Records records_;
  std::optional<TaskType> task_type_;
  ParsedRows parsed_;
  std::vector<Index> usable_;
  Index failed_ = 0;
  std::vector<Index> target_columns_;
  Split split_;
};

}  // namespace molweave::detail
