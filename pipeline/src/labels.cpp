#include "labels.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr Index kMostDetectedClasses = 20;
constexpr Index kMostClasses = 1000;
constexpr double kLargestLabel = 1e30;  // Predictions are f32.

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, lowered(text)) != words.end();
}

// Also "12 nM", so that such a column is refused at its line, not passed over or taken for classes.
bool starts_as_number(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("<>=~+-., \u2212\u2264\u2265");
  return first != std::string_view::npos && cell[first] >= '0' && cell[first] <= '9';
}

// Among words these could be classes.
bool stands_for_no_number(std::string_view cell) {
  return is_one_of(cell, {"-", "--", "\u2013", "\u2014", "none", "nt"});
}

bool could_be_classes(const LabelColumn::Census& census) {
  const Index classes = std::ssize(census.distinct);
  return classes >= 2 && classes <= kMostDetectedClasses && 2 * classes <= census.labels;
}

bool could_be_target(const LabelColumn::Census& census) {
  const auto is_no_label = [](const std::string& word) {
    return is_one_of(word, {"train", "val", "valid", "validation", "test"}) ||
           word.find_first_not_of("<>=~'") == std::string::npos;
  };
  return 2 * census.numbers > census.labels ||
         (could_be_classes(census) && !std::ranges::all_of(census.distinct, is_no_label));
}

// Whole numbers that count the rows, are padded with zeros, or have an id's name.
bool holds_ids(const MoleculeTable& table, const Records& records, std::span<const Index> rows,
               Index column) {
  bool counts_rows = rows.size() > 2;
  bool padded = false;
  const auto value = [&](Index row) {
    return parse_number(trimmed(records.cell(row, column))).value_or(kMissing);
  };
  for (const Index row : rows) {
    const std::string_view cell = trimmed(records.cell(row, column));
    if (value(row) != std::floor(value(row)) && !is_missing(cell)) return false;
    padded = padded || (cell.size() > 1 && cell.starts_with('0') && cell[1] != '.');
    counts_rows =
        counts_rows && value(row) - value(rows.front()) == static_cast<double>(row - rows.front());
  }
  const std::string name = table.column_name(column);
  const std::string_view last_word = std::string_view(name).substr(name.find_last_of(" _-") + 1);
  return counts_rows || padded || name.ends_with("ID") || name.ends_with("Id") ||
         is_one_of(last_word, {"", "id", "cid", "sid", "idx", "index", "no", "no.", "nr", "num",
                               "#", "name", "row", "number", "code", "key", "molregno"});
}

// Positive if the name sounds like the class of interest, negative if like its absence.
int leaning(std::string_view name, std::string_view other) {
  const std::string word = lowered(name);
  if (is_one_of(word, {"active", "true", "yes", "y", "t", "positive", "pos", "+", "high", "hit",
                       "toxic"}) ||
      word.ends_with('+'))
    return 1;
  // "insoluble" and "non-binder" are their opposites with a prefix.
  const bool negated = word.size() > other.size() && word.ends_with(lowered(other));
  return negated ||
                 is_one_of(word, {"inactive", "false", "no", "n", "f", "negative", "neg", "low",
                                  "decoy"}) ||
                 word.ends_with('-')
             ? -1
             : 0;
}

}  // namespace

Index only_target_column(const MoleculeTable& table, const Records& records,
                         std::span<const Index> rows, std::optional<Index> splits_column) {
  std::vector<Index> candidates;
  std::vector<std::string> names;
  for (Index column = 0; column < std::ssize(table.columns()); ++column) {
    if (table.is_input(column) || column == splits_column ||
        holds_ids(table, records, rows, column) ||
        !could_be_target(LabelColumn(table, records, column).census(rows))) {
      continue;
    }
    candidates.push_back(column);
    names.push_back(table.column_name(column));
  }
  if (candidates.size() == 1) return candidates.front();
  if (candidates.empty()) {
    fail<FileError>(
        "{}: no column holds numbers or classes to learn; name one with --target-columns",
        table.name());
  }
  fail<FileError>("{}: {} columns could be targets: {}; choose with --target-columns", table.name(),
                  candidates.size(), quoted_list(names));
}

LabelColumn::LabelColumn(const MoleculeTable& table, const Records& records, Index column)
    : table_(table),
      records_(records),
      column_(column),
      format_(table.number_format(records, column)),
      relations_(table.companion(column, {"relation", "qualifier", "operator"})) {
  for (Index row = 0; row < records.size() && !is_numeric_; ++row)
    is_numeric_ = starts_as_number(text(row));
}

std::string_view LabelColumn::text(Index row) const { return trimmed(records_.cell(row, column_)); }

bool LabelColumn::has_label(Index row) const {
  return !is_missing(text(row)) && !(is_numeric_ && stands_for_no_number(text(row)));
}

std::optional<double> LabelColumn::number(Index row) const {
  return format_.read(without_relation(text(row)));
}

void LabelColumn::refuse(Index row, std::string_view cause) const {
  fail<FileError>("{}: {} {}", table_.place(records_, row, column_), in_quotes(text(row)), cause);
}

Bound LabelColumn::bound(Index row) const {
  if (!number(row)) return Bound::kExact;
  std::string_view sign = text(row);
  if (relations_ && without_relation(sign) == sign) {
    sign = trimmed(records_.cell(row, *relations_));
    if (sign.starts_with('\'')) sign.remove_prefix(1);  // ChEMBL's guard against spreadsheets.
  }
  if (without_relation(sign) == sign) return Bound::kExact;
  return sign.starts_with('<') || sign.starts_with("\u2264") ? Bound::kAtMost : Bound::kAtLeast;
}

// "1" and "1.0" are one class.
std::string LabelColumn::class_name(Index row) const {
  const std::optional<double> value = format_.read(text(row));
  return value ? fmt::format("{}", *value + 0.0) : std::string(text(row));
}

LabelColumn::Census LabelColumn::census(std::span<const Index> rows) const {
  Census census;
  std::map<std::pair<double, std::string>, std::string> distinct;
  for (const Index row : rows) {
    if (!has_label(row)) continue;
    ++census.labels;
    census.numbers += starts_as_number(text(row)) ? 1 : 0;
    census.bounds += bound(row) != Bound::kExact ? 1 : 0;
    if (std::ssize(distinct) > kMostClasses) continue;
    const std::string name = class_name(row);
    distinct.try_emplace({number(row).value_or(HUGE_VAL), lowered(name)}, name);
  }
  for (const auto& [key, name] : distinct) census.distinct.push_back(name);
  return census;
}

Target LabelColumn::describe(std::span<const Index> rows, const TargetChoices& choices) const {
  const Census found = census(rows);
  Target target{.name = table_.column_name(column_)};
  const std::string subject = fmt::format("{}: column {}", table_.name(), in_quotes(target.name));
  if (found.labels == 0) fail<FileError>("{} has no labels to train on", subject);
  if (found.distinct.size() == 1)
    table_.say(
        fmt::format("{}: warning: every training label is {}", subject, found.distinct.front()));
  if (format_.has_decimal_commas())
    table_.say(fmt::format("{}: commas are read as decimal marks", subject));

  const auto all_are = [&](const auto& test) {
    return found.bounds == 0 && std::ranges::all_of(found.distinct, test);
  };
  const bool zero_or_one =
      all_are([](const std::string& name) { return name == "0" || name == "1"; });
  const bool whole = all_are([](const std::string& name) {
    return name.find_first_not_of("-0123456789") == std::string::npos;
  });
  const bool words = found.numbers == 0;
  const bool two = found.distinct.size() == 2 && could_be_classes(found) && (whole || words);
  target.type = choices.type.value_or(zero_or_one || two                 ? TaskType::kClassification
                                      : words && could_be_classes(found) ? TaskType::kMulticlass
                                                                         : TaskType::kRegression);
  if (target.type == TaskType::kRegression) {
    std::vector<double> values;
    for (const Index row : rows) values.push_back(label(row, target));
    std::tie(target.mean, target.scale) = mean_and_scale(values);
  } else if (target.type == TaskType::kMulticlass || !zero_or_one) {
    choose_classes(found, choices, target);
  }
  return target;
}

void LabelColumn::choose_classes(const Census& found, const TargetChoices& choices,
                                 Target& target) const {
  const std::string subject = fmt::format("{}: column {}", table_.name(), in_quotes(target.name));
  std::vector<std::string>& classes = target.classes = found.distinct;
  if (target.type == TaskType::kMulticlass) {
    if (classes.size() >= 2 && std::ssize(classes) <= kMostClasses) return;
    fail<FileError>("{} must have 2 to {} classes to be a multiclass target", subject,
                    kMostClasses);
  }
  if (classes.size() != 2) {
    if (std::ranges::count(classes, "0") + std::ranges::count(classes, "1") == 2)
      return classes.clear();  // Others are refused at their rows.
    fail<FileError>(
        "{} has {} different labels, such as {}, and not 2; use --task-type multiclass or "
        "regression",
        subject, classes.size(),
        quoted_list(std::span(classes).first(std::min<std::size_t>(classes.size(), 4))));
  }
  const auto preference = [&](const std::string& name, const std::string& other) {
    return std::pair(std::ranges::count(choices.positive_classes, lowered(name), lowered),
                     leaning(name, other));
  };
  if (preference(classes[0], classes[1]) > preference(classes[1], classes[0]))
    std::swap(classes[0], classes[1]);
}

double LabelColumn::label(Index row, const Target& target) const {
  if (!has_label(row)) return kMissing;
  if (!target.classes.empty()) {
    const auto found = std::ranges::find(target.classes, lowered(class_name(row)), lowered);
    if (found != target.classes.end()) return static_cast<double>(found - target.classes.begin());
    if (target.type == TaskType::kMulticlass) return kMissing;
    refuse(row, fmt::format("is not one of the classes {}", quoted_list(target.classes)));
  }
  const double value = number(row).value_or(kMissing);
  if (target.type == TaskType::kClassification &&
      ((value != 0 && value != 1) || bound(row) != Bound::kExact)) {
    refuse(row, "is not 0 or 1; for other labels use --task-type multiclass or regression");
  }
  if (std::isnan(value))
    refuse(row, fmt::format("{}; a missing label is a blank cell",
                            NumberFormat::fault(without_relation(text(row)))));
  if (std::abs(value) > kLargestLabel) refuse(row, "is too large; train on its logarithm");
  return value;
}

std::vector<double> Labels::exact() const {
  std::vector<double> result = values;
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (bounds[i] != Bound::kExact) result[i] = kMissing;
  }
  return result;
}

Labels read_labels(const MoleculeTable& table, Index records, std::span<const Index> rows,
                   std::span<const Target> targets,
                   std::span<const std::optional<LabelColumn>> columns) {
  Labels labels{std::vector(records * targets.size(), kMissing),
                std::vector(records * targets.size(), Bound::kExact)};
  for (std::size_t task = 0; task < targets.size(); ++task) {
    if (!columns[task]) continue;
    Index unknown = 0;
    Index bounds = 0;
    for (const Index row : rows) {
      const std::size_t place = row * targets.size() + task;
      labels.values[place] = columns[task]->label(row, targets[task]);
      if (targets[task].type == TaskType::kRegression)
        labels.bounds[place] = columns[task]->bound(row);
      unknown += std::isnan(labels.values[place]) && columns[task]->has_label(row) ? 1 : 0;
      bounds += labels.bounds[place] != Bound::kExact ? 1 : 0;
    }
    const std::string subject =
        fmt::format("{}: column {}", table.name(), in_quotes(targets[task].name));
    if (unknown > 0)
      table.say(fmt::format("{}: labels not scored, since training saw none of their class: {}",
                            subject, unknown));
    if (bounds > 0)
      table.say(fmt::format(
          "{}: labels that are bounds, which training respects and scores leave out: {}", subject,
          bounds));
  }
  return labels;
}

std::pair<double, double> mean_and_scale(std::span<const double> values) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    const double before = std::exchange(mean, mean + (value - mean) / ++count);  // Welford, 1962.
    squares += (value - before) * (value - mean);
  }
  return {mean, squares > 0 ? std::sqrt(squares / count) : 1};
}

}  // namespace molweave::detail
