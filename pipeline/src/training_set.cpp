#include "training_set.h"

#include "labels.h"
#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"
#include "molweave/models/recipe.h"

namespace molweave::detail {

TrainingSet::TrainingSet(const std::filesystem::path& path, const TrainOptions& options)
    : table_(path, options.input, {representation_of(options.network.model)}),
      records_(table_.read_all()),
      task_type_(options.task_type) {
  std::optional<Index> splits_column;
  if (!options.splits_column.empty()) splits_column = table_.column(options.splits_column);
  for (const std::string& name : options.target_columns)
    target_columns_.push_back(table_.column(name));
  parse({.representation = representation_of(options.network.model), .limits = options.limits});
  if (target_columns_.empty()) {
    target_columns_ = {only_target_column(table_, records_, usable_, splits_column)};
  }
  check_targets(splits_column);
  drop_unlabelled();
  splits_column ? split_by_column(*splits_column) : split_by_structure(options);
  if (split_.train.empty())
    fail<FileError>("{}: no labelled rows are left to train on", table_.name());
}

void TrainingSet::parse(const ParseOptions& options) {
  if (options.representation == Representation::kGeometry &&
      table_.format() == MoleculeFormat::kSmiles) {
    table_.say(fmt::format("making a conformer for each of {} molecules", records_.size()));
  }
  parsed_ = parse_rows(table_, records_, options, Surplus::kRefuse);
  FailureLog failures(table_);
  for (Index row = 0; row < records_.size(); ++row) {
    const Prediction& result = parsed_.results[row];
    result.ok() ? usable_.push_back(row) : failures.add(records_, row, result.error);
  }
  failed_ = failures.count();
  if (usable_.empty()) fail<FileError>("{}: no row holds a molecule", table_.name());
}

void TrainingSet::check_targets(std::optional<Index> splits_column) const {
  for (const Index column : target_columns_) {
    if (column == table_.molecule_column() || column == splits_column ||
        std::ranges::count(target_columns_, column) > 1) {
      fail<InvalidArgument>("column {} is given two roles, or named twice as a target",
                            in_quotes(table_.column_name(column)));
    }
  }
}

void TrainingSet::drop_unlabelled() {
  std::erase_if(usable_, [&](Index row) {
    return std::ranges::all_of(
        target_columns_, [&](Index column) { return is_missing(records_.cell(row, column)); });
  });
}

void TrainingSet::split_by_column(Index column) {
  for (const Index row : usable_) {
    const std::string set = lowered(trimmed(records_.cell(row, column)));
    if (set == "train") {
      split_.train.push_back(row);
    } else if (set == "val" || set == "valid" || set == "validation") {
      split_.validation.push_back(row);
    } else if (set == "test") {
      split_.test.push_back(row);
    } else {
      fail<FileError>("{}: {} is not train, val or test", table_.place(records_, row, column),
                      in_quotes(records_.cell(row, column)));
    }
  }
}

void TrainingSet::split_by_structure(const TrainOptions& options) {
  const MoleculeFormat format = table_.format();
  if (format == MoleculeFormat::kXyz && options.split.method == SplitMethod::kScaffold) {
    fail<InvalidArgument>("{}: XYZ has no bonds, so no scaffolds; split at random, or by a column",
                          table_.name());
  }
  std::vector<std::string_view> names;
  for (const Index row : usable_) {
    std::string_view text = records_.cell(row, table_.molecule_column());
    // Frames are the same if their atoms' lines are.
    if (format == MoleculeFormat::kXyz) text.remove_prefix(text.find('\n', text.find('\n') + 1));
    names.push_back(format == MoleculeFormat::kMolBlock ? parsed_.smiles[row] : trimmed(text));
  }
  const RandomKey key = RandomKey(options.seed).derive("split");
  split_ = format == MoleculeFormat::kXyz
               ? split_groups(names, options.split, key)
               : split_molecules(names, options.split, key, options.limits);
  for (std::vector<Index>* set : {&split_.train, &split_.validation, &split_.test}) {
    for (Index& row : *set) row = usable_[row];
  }
}

RowCounts TrainingSet::counts() const {
  return {.train = std::ssize(split_.train),
          .validation = std::ssize(split_.validation),
          .test = std::ssize(split_.test),
          .failed = failed_,
          .unlabelled = records_.size() - failed_ - std::ssize(usable_)};
}

std::vector<Target> TrainingSet::targets(std::span<const Index> rows) const {
  std::vector<Target> targets;
  for (const Index column : target_columns_) {
    targets.push_back(LabelColumn(table_, records_, column).describe(rows, task_type_));
  }
  return targets;
}

std::vector<double> TrainingSet::labels(std::span<const Target> targets) const {
  const std::vector<std::optional<Index>> columns(target_columns_.begin(), target_columns_.end());
  return read_labels(table_, records_, usable_, targets, columns);
}

}  // namespace molweave::detail
