#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"
#include "training_set.h"

namespace molweave::detail {
namespace {

// Rows that share a fault: how many, and the first as an example.
class Finding {
 public:
  void add(Index row, std::optional<Index> other = {}) {
    if (count_++ == 0) example_ = {row, other};
  }

  void report(const TrainingSet& set, std::string_view what) const {
    if (count_ == 0) return;
    const auto [row, other] = example_;
    const std::string lines =
        other ? fmt::format("lines {} and {}", set.records().line(*other), set.records().line(row))
              : fmt::format("line {}", set.records().line(row));
    set.table().say(fmt::format("audit: {}: {}, such as {}", what, count_, lines));
  }

 private:
  Index count_ = 0;
  std::pair<Index, std::optional<Index>> example_;
};

// Other classes, or values more than half a standard deviation apart.
bool conflict(std::span<const Target> targets, std::span<const double> labels, Index a, Index b) {
  for (std::size_t task = 0; task < targets.size(); ++task) {
    if (std::abs(labels[a * targets.size() + task] - labels[b * targets.size() + task]) >
        targets[task].scale / 2)
      return true;
  }
  return false;
}

void audit_molecules(const TrainingSet& set, std::span<const Target> targets,
                     std::span<const double> labels) {
  const std::size_t width = set.table().descriptor_columns().size();
  Finding repeats, conflicts, mixtures, overlaps, long_rows;
  std::map<std::pair<std::string_view, std::vector<double>>, Index> first_rows;
  for (const Index row : set.usable_rows()) {
    const auto descriptors = set.data().descriptors.subspan(row * width, width);
    const Index first =
        first_rows.try_emplace({set.identity(row), {descriptors.begin(), descriptors.end()}}, row)
            .first->second;
    if (!set.table().surplus(set.records(), row).empty()) long_rows.add(row);
    if (first != row) repeats.add(row, first);
    if (first != row && conflict(targets, labels, first, row)) conflicts.add(row, first);
    if (set.table().format() != MoleculeFormat::kXyz &&
        set.identity(row).find('.') != std::string::npos)
      mixtures.add(row);
  }
  std::map<std::string_view, Index> trained;
  for (const Index row : set.split().train) trained.emplace(set.identity(row), row);
  for (const std::vector<Index>* held_out : {&set.split().validation, &set.split().test}) {
    for (const Index row : *held_out) {
      if (const auto found = trained.find(set.identity(row)); found != trained.end())
        overlaps.add(row, found->second);
    }
  }
  long_rows.report(set, "rows with cells that have no column, and are not read");
  repeats.report(set, "rows that repeat a molecule");
  conflicts.report(set, "repeats whose labels conflict");
  mixtures.report(set, "salts or mixtures (--standardize keeps the largest fragment)");
  overlaps.report(set,
                  "held-out rows whose molecule is also trained on, which flatters the scores");
}

// A class of one or two rows among many is often a typing error.
void audit_classes(const TrainingSet& set, const Target& target, std::span<const double> labels,
                   std::size_t tasks) {
  std::map<double, std::vector<Index>> rows_by_class;
  for (const Index row : set.usable_rows()) {
    if (!std::isnan(labels[row * tasks])) rows_by_class[labels[row * tasks]].push_back(row);
  }
  for (const auto& [number, rows] : rows_by_class) {
    if (rows.size() > 2 || set.usable_rows().size() < 50) continue;
    Finding rare;
    for (const Index row : rows) rare.add(row);
    const std::string name = target.classes.empty()
                                 ? fmt::format("{}", number)
                                 : target.classes[static_cast<std::size_t>(number)];
    rare.report(set, fmt::format("rows of the rare class {} of {}", in_quotes(name),
                                 in_quotes(target.name)));
  }
}

// Exports of databases put all kinds of measurement in one column.
void audit_units(const TrainingSet& set, const LabelColumn& column) {
  for (const std::string_view word : {"units", "unit", "type"}) {
    const std::optional<Index> companion = set.table().companion(column.column(), {word});
    std::set<std::string> found;
    for (const Index row : set.usable_rows()) {
      if (companion && column.has_label(row) && found.size() < 5)
        found.emplace(trimmed(set.records().cell(row, *companion)));
    }
    if (found.size() < 2) continue;
    set.table().say(fmt::format("audit: column {} mixes {}; keep one of them",
                                in_quotes(set.table().column_name(companion.value())),
                                quoted_list(std::vector(found.begin(), found.end()))));
  }
}

}  // namespace

void audit(const TrainingSet& set, std::span<const Target> targets, const Labels& labels) {
  const std::vector<double> exact = labels.exact();
  audit_molecules(set, targets, exact);
  for (std::size_t task = 0; task < targets.size(); ++task) {
    if (targets[task].type != TaskType::kRegression)
      audit_classes(set, targets[task], std::span(exact).subspan(task), targets.size());
    audit_units(set, set.target_columns()[task].value());
  }
}

}  // namespace molweave::detail
