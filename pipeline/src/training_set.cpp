#include "training_set.h"

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {

TrainingSet::TrainingSet(const std::filesystem::path& path, const TrainOptions& options,
                         const TableNeeds& needs, const Preparation& preparation)
    : table_(path, options.input, needs),
      records_(table_.read_all()),
      choices_{options.task_type, options.positive_classes} {
  std::optional<Index> splits_column;
  if (!options.splits_column.empty()) splits_column = table_.column(options.splits_column);
  std::vector<Index> columns;
  for (const std::string& name : options.target_columns) columns.push_back(table_.column(name));
  parse({.representation = needs.representation,
         .canonical_smiles = true,
         .preparation = preparation});
  take_targets(std::move(columns), splits_column);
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

void TrainingSet::take_targets(std::vector<Index> columns, std::optional<Index> splits_column) {
  if (columns.empty()) columns = {only_target_column(table_, records_, usable_, splits_column)};
  for (const Index column : columns) {
    if (table_.is_input(column) || column == splits_column ||
        std::ranges::count(columns, column) > 1) {
      fail<InvalidArgument>("column {} is given two roles, or named twice as a target",
                            in_quotes(table_.column_name(column)));
    }
    target_columns_.emplace_back(std::in_place, table_, records_, column);
  }
  std::erase_if(usable_, [&](Index row) {
    return std::ranges::none_of(target_columns_,
                                [&](const auto& column) { return column->has_label(row); });
  });
}

// Frames are the same if their atoms' lines are.
std::string_view TrainingSet::identity(Index row) const {
  if (table_.format() != MoleculeFormat::kXyz) return parsed_.smiles[row];
  const std::string_view frame = records_.cell(row, table_.molecule_columns().front());
  return trimmed(frame.substr(frame.find('\n', frame.find('\n') + 1)));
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
  const bool by_scaffold = options.split.method == SplitMethod::kScaffold;
  if (by_scaffold && table_.format() == MoleculeFormat::kXyz) {
    fail<InvalidArgument>("{}: XYZ has no bonds, so no scaffolds; split at random, or by a column",
                          table_.name());
  }
  std::vector<std::string_view> names;
  // Of several molecules in a row, the first gives the scaffold.
  for (const Index row : usable_)
    names.push_back(
        identity(row).substr(0, by_scaffold ? identity(row).find(' ') : std::string::npos));
  const RandomKey key = RandomKey(options.seed).derive("split");
  split_ = by_scaffold ? split_molecules(names, options.split, key, table_.limits())
                       : split_groups(names, options.split, key);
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
  std::vector<std::string> classes;
  for (const auto& column : target_columns_) {
    const Target& target = targets.emplace_back(column->describe(rows, choices_));
    if (target.type == TaskType::kClassification && !target.classes.empty())
      classes.push_back(lowered(target.classes.back()));
  }
  for (const std::string& name : choices_.positive_classes) {
    if (std::ranges::count(classes, lowered(name)) == 0)
      fail<InvalidArgument>("no target with two named classes has the class {}", in_quotes(name));
  }
  return targets;
}

std::vector<Descriptor> TrainingSet::descriptors(std::span<const Index> rows) const {
  std::vector<Descriptor> descriptors;
  for (const auto& [column, format] : table_.descriptor_columns()) {
    std::vector<double> values;
    for (const Index row : rows)
      values.push_back(
          parsed_.descriptors[row * table_.descriptor_columns().size() + descriptors.size()]);
    const auto [mean, scale] = mean_and_scale(values);
    descriptors.push_back({table_.column_name(column), mean, scale});
  }
  return descriptors;
}

Labels TrainingSet::labels(std::span<const Target> targets) const {
  return read_labels(table_, records_.size(), usable_, targets, target_columns_);
}

}  // namespace molweave::detail
