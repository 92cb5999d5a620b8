#include "labels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr Index kMostDetectedClasses = 20;
constexpr Index kMostClasses = 1000;
constexpr double kLargestLabel = 1e30;  // Predictions are f32.

// "1,234" may be a thousand and more; "1,23" and "0,123" cannot. Between semicolons, one cell that
// cannot is proof of decimal commas. Elsewhere it may be a typing error, so most must be such.
bool has_decimal_commas(const MoleculeTable& table, const Records& records, Index column) {
  Index certain = 0;
  Index doubtful = 0;
  for (Index row = 0; row < records.size(); ++row) {
    const std::string_view cell = trimmed(records.cell(row, column));
    const std::size_t comma = cell.find(',');
    const std::optional<double> value =
        comma == std::string_view::npos ? std::nullopt : parse_number(cell, ',');
    if (value)
      ++(cell.size() - comma != 4 || std::abs(*value) < 1 || std::abs(*value) >= 1000 ? certain
                                                                                      : doubtful);
  }
  return certain > (table.delimiter() == ';' ? 0 : doubtful);
}

// Also ">5" and "12 nM", so that such a column is refused at its line, not passed over or taken
// for classes.
bool starts_as_number(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("<>=~+-., \u2212\u2264\u2265");
  return first != std::string_view::npos && cell[first] >= '0' && cell[first] <= '9';
}

bool could_be_classes(const LabelColumn::Census& census) {
  const Index classes = std::ssize(census.distinct);
  return classes >= 2 && classes <= kMostDetectedClasses && 2 * classes <= census.labels;
}

bool numbers_the_rows(const Records& records, Index column) {
  const auto offset = [&](Index row) {
    return parse_number(trimmed(records.cell(row, column))).value_or(kMissing) -
           static_cast<double>(row);
  };
  for (Index row = 1; row < records.size(); ++row) {
    if (offset(row) != offset(0)) return false;
  }
  return records.size() > 2;
}

bool could_be_target(const LabelColumn::Census& census) {
  const auto names_a_set = [](const std::string& word) {
    return word == "train" || word == "val" || word == "test";
  };
  return 2 * census.numbers > census.labels ||
         (could_be_classes(census) && !std::ranges::all_of(census.distinct, names_a_set));
}

}  // namespace

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 10> kWords = {"",    "na",   "n/a", "n.a.", "#n/a",
                                                       "nan", "null", "nd",  "n.d.", "n/d"};
  return std::ranges::find(kWords, lowered(trimmed(cell))) != kWords.end();
}

Index only_target_column(const MoleculeTable& table, const Records& records,
                         std::span<const Index> rows, std::optional<Index> splits_column) {
  std::vector<Index> candidates;
  for (Index column = 0; column < std::ssize(table.columns()); ++column) {
    if (column != table.molecule_column() && column != splits_column &&
        could_be_target(LabelColumn(table, records, column).census(rows))) {
      candidates.push_back(column);
    }
  }
  if (candidates.size() == 1 && !numbers_the_rows(records, candidates.front()))
    return candidates.front();
  if (candidates.size() <= 1) {
    fail<FileError>(
        "{}: no column holds numbers or classes to learn; name one with --target-columns",
        table.name());
  }
  std::vector<std::string> names(candidates.size());
  std::ranges::transform(candidates, names.begin(),
                         [&](Index column) { return table.column_name(column); });
  fail<FileError>("{}: {} columns could be targets: {}; choose with --target-columns", table.name(),
                  candidates.size(), quoted_list(names));
}

LabelColumn::LabelColumn(const MoleculeTable& table, const Records& records, Index column)
    : table_(table),
      records_(records),
      column_(column),
      decimal_mark_(has_decimal_commas(table, records, column) ? ',' : '.') {}

std::string_view LabelColumn::text(Index row) const { return trimmed(records_.cell(row, column_)); }

std::optional<double> LabelColumn::number(Index row) const {
  return parse_number(text(row), decimal_mark_);
}

// "1" and "1.0" are one class.
std::string LabelColumn::class_name(Index row) const {
  const std::optional<double> value = number(row);
  return value ? fmt::format("{}", *value + 0.0) : std::string(text(row));
}

LabelColumn::Census LabelColumn::census(std::span<const Index> rows) const {
  Census census;
  std::set<std::pair<double, std::string>> distinct;
  for (const Index row : rows) {
    if (!has_label(row)) continue;
    ++census.labels;
    census.numbers += starts_as_number(text(row)) ? 1 : 0;
    if (std::ssize(distinct) > kMostClasses) continue;
    distinct.emplace(number(row).value_or(std::numeric_limits<double>::infinity()),
                     class_name(row));
  }
  for (const auto& [value, name] : distinct) census.distinct.push_back(name);
  return census;
}

Target LabelColumn::describe(std::span<const Index> rows, std::optional<TaskType> type) const {
  const Census found = census(rows);
  Target target{.name = table_.column_name(column_)};
  const std::string subject = fmt::format("{}: column {}", table_.name(), in_quotes(target.name));
  if (found.labels == 0) fail<FileError>("{} has no labels to train on", subject);
  if (found.distinct.size() == 1) {
    table_.say(
        fmt::format("{}: warning: every training label is {}", subject, found.distinct.front()));
  }
  if (decimal_mark_ == ',')
    table_.say(fmt::format("{}: commas are read as decimal marks", subject));
  const bool binary = std::ranges::all_of(
      found.distinct, [](const std::string& name) { return name == "0" || name == "1"; });
  target.type =
      type.value_or(binary                                          ? TaskType::kClassification
                    : found.numbers == 0 && could_be_classes(found) ? TaskType::kMulticlass
                                                                    : TaskType::kRegression);
  if (target.type == TaskType::kRegression) fit_scaling(rows, target);
  if (target.type == TaskType::kMulticlass) {
    if (found.distinct.size() < 2 || std::ssize(found.distinct) > kMostClasses) {
      fail<FileError>("{} must have 2 to {} classes to be a multiclass target", subject,
                      kMostClasses);
    }
    target.classes = found.distinct;
  }
  return target;
}

void LabelColumn::fit_scaling(std::span<const Index> rows, Target& target) const {
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (const Index row : rows) {
    const double value = label(row, target);
    if (std::isnan(value)) continue;
    const double before = std::exchange(mean, mean + (value - mean) / ++count);  // Welford, 1962.
    squares += (value - before) * (value - mean);
  }
  target.mean = mean;
  target.scale = squares > 0 ? std::sqrt(squares / count) : 1;
}

double LabelColumn::label(Index row, const Target& target) const {
  if (!has_label(row)) return kMissing;
  if (target.type == TaskType::kMulticlass) {
    const auto found = std::ranges::find(target.classes, class_name(row));
    return found == target.classes.end() ? kMissing
                                         : static_cast<double>(found - target.classes.begin());
  }
  const auto refuse = [&](std::string_view cause) {
    fail<FileError>("{}: {} {}", table_.place(records_, row, column_), in_quotes(text(row)), cause);
  };
  const double value = number(row).value_or(kMissing);
  if (target.type == TaskType::kClassification && value != 0 && value != 1) {
    refuse("is not 0 or 1; for other labels use --task-type multiclass or regression");
  }
  if (std::isnan(value)) {
    refuse(parse_number(text(row)) ? "has a decimal point, and other rows have commas"
           : parse_number(text(row), ',')
               ? "may have a decimal comma or a thousands separator; use a point"
               : "is not a number; leave the cell blank if there is none");
  }
  if (std::abs(value) > kLargestLabel) refuse("is too large; train on its logarithm");
  return value;
}

std::vector<double> read_labels(const MoleculeTable& table, const Records& records,
                                std::span<const Index> rows, std::span<const Target> targets,
                                std::span<const std::optional<Index>> columns) {
  std::vector<double> labels(records.size() * targets.size(), kMissing);
  for (std::size_t task = 0; task < targets.size(); ++task) {
    if (!columns[task]) continue;
    const LabelColumn column(table, records, *columns[task]);
    Index unknown = 0;
    for (const Index row : rows) {
      const double label = labels[row * targets.size() + task] = column.label(row, targets[task]);
      unknown += std::isnan(label) && column.has_label(row) ? 1 : 0;
    }
    if (unknown == 0) continue;
    table.say(
        fmt::format("{}: column {}: labels not scored, since training saw none of their class: {}",
                    table.name(), in_quotes(targets[task].name), unknown));
  }
  return labels;
}

}  // namespace molweave::detail
