// From the cells of target columns to targets and numeric labels.
#pragma once

#include <optional>
#include <span>

#include "molecule_table.h"
#include "molweave/models/target.h"

namespace molweave::detail {

/// Whether a cell says that there is no measurement: blank, "NA", "n.d." and the like.
bool is_missing(std::string_view cell);

/// The one column, other than the SMILES and `splits_column`, that could be a target.
/// Throws FileError, listing the candidates, if there are none or several.
Index only_target_column(const MoleculeTable& table, const Records& records,
                         std::span<const Index> rows, std::optional<Index> splits_column);

/// One target column of some records. Bad cells throw FileError with their place.
class LabelColumn {
 public:
  LabelColumn(const MoleculeTable& table, const Records& records, Index column);

  bool has_label(Index row) const { return !is_missing(text(row)); }

  /// The target that `rows` show: its type unless `type` is given, and its classes or its scaling.
  Target describe(std::span<const Index> rows, std::optional<TaskType> type) const;

  /// A value, or the number of a class; NaN if missing, or of a class that `target` lacks.
  double label(Index row, const Target& target) const;

  /// What the labels of some rows look like.
  struct Census {
    Index labels = 0;
    Index numbers = 0;
    std::vector<std::string> distinct;  // Numbers by value, then words.
  };
  Census census(std::span<const Index> rows) const;

 private:
  std::string_view text(Index row) const;
  std::optional<double> number(Index row) const;
  std::string class_name(Index row) const;
  void fit_scaling(std::span<const Index> rows, Target& target) const;

  const MoleculeTable& table_;
  const Records& records_;
  Index column_;
  char decimal_mark_;
};

/// [records, targets], filled in for `rows` and NaN elsewhere. A target without a column is NaN.
std::vector<double> read_labels(const MoleculeTable& table, const Records& records,
                                std::span<const Index> rows, std::span<const Target> targets,
                                std::span<const std::optional<Index>> columns);

}  // namespace molweave::detail
