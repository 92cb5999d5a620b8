// From the cells of target columns to targets and numeric labels.
#pragma once

#include "molecule_table.h"
#include "molweave/models/target.h"
#include "molweave/train/detail/examples.h"

namespace molweave::detail {

/// The one column that has no other role and could be a target. Ids never are.
/// Throws FileError, listing the candidates, if there are none or several.
Index only_target_column(const MoleculeTable& table, const Records& records,
                         std::span<const Index> rows, std::optional<Index> splits_column);

struct TargetChoices {
  std::optional<TaskType> type;
  std::span<const std::string> positive_classes;
};

/// One target column of some records. Bad cells throw FileError with their place.
class LabelColumn {
 public:
  LabelColumn(const MoleculeTable& table, const Records& records, Index column);

  Index column() const { return column_; }
  bool has_label(Index row) const;

  /// The target that `rows` show: its type unless that is chosen, and its classes or its scaling.
  Target describe(std::span<const Index> rows, const TargetChoices& choices) const;
  /// A value, or the number of a class; NaN if missing, or of a class that `target` lacks.
  double label(Index row, const Target& target) const;
  Bound bound(Index row) const;

  /// What the labels of some rows look like.
  struct Census {
    Index labels = 0;
    Index numbers = 0;
    Index bounds = 0;
    std::vector<std::string> distinct;  // Numbers by value, then words; each as first spelled.
  };
  Census census(std::span<const Index> rows) const;

 private:
  std::string_view text(Index row) const;
  std::optional<double> number(Index row) const;
  std::string class_name(Index row) const;
  void choose_classes(const Census& found, const TargetChoices& choices, Target& target) const;
  [[noreturn]] void refuse(Index row, std::string_view cause) const;

  const MoleculeTable& table_;
  const Records& records_;
  Index column_;
  NumberFormat format_;
  bool is_numeric_ = false;
  std::optional<Index> relations_;  // A column such as ChEMBL's "Standard Relation".
};

/// [records, targets], filled in for some rows and NaN elsewhere.
struct Labels {
  std::vector<double> values;
  std::vector<Bound> bounds;

  /// NaN for bounds too, which no score can use.
  std::vector<double> exact() const;
};

/// A target without a column is NaN.
Labels read_labels(const MoleculeTable& table, Index records, std::span<const Index> rows,
                   std::span<const Target> targets,
                   std::span<const std::optional<LabelColumn>> columns);

/// The mean and the standard deviation of the values that are not NaN; 1 if they do not vary.
std::pair<double, double> mean_and_scale(std::span<const double> values);

}  // namespace molweave::detail
