#include "molweave/pipeline/evaluate.h"

#include <numeric>

#include "labels.h"
#include "model_access.h"
#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"
#include "parse_rows.h"
#include "scoring.h"

namespace molweave {
namespace {

std::vector<std::optional<Index>> find_targets(const detail::MoleculeTable& table,
                                               std::span<const Target> targets,
                                               std::span<const std::string> names) {
  if (!names.empty() && names.size() != targets.size()) {
    detail::fail<InvalidArgument>("{} target columns were named; the model has {}", names.size(),
                                  targets.size());
  }
  std::vector<std::optional<Index>> columns;
  for (std::size_t task = 0; task < targets.size(); ++task) {
    columns.push_back(names.empty() ? table.find_column(targets[task].name)
                                    : table.column(names[task]));
  }
  if (std::ranges::none_of(columns, &std::optional<Index>::has_value)) {
    detail::fail<FileError>(
        "{}: no column is named after a target of the model, such as {}; use --target-columns",
        table.name(), detail::in_quotes(targets.front().name));
  }
  return columns;
}

}  // namespace

Evaluation evaluate(const Predictor& predictor, const std::filesystem::path& data,
                    const EvaluateOptions& options) {
  const Model& model = predictor.model();
  detail::MoleculeTable table(data, options.input, detail::needs_of(model));
  const auto columns = find_targets(table, model.targets(), options.target_columns);
  const detail::Records records = table.read_all();
  std::vector<Index> rows(records.size());
  std::iota(rows.begin(), rows.end(), 0);

  detail::ParsedRows parsed =
      parse_rows(table, records, predictor.parse_options(), detail::Surplus::kRefuse);
  parsed.take_results(predictor.predict_molecules(parsed.molecules, parsed.descriptors));
  const std::vector<Prediction>& predictions = parsed.results;

  detail::FailureLog failures(table);
  std::vector<Index> predicted;
  for (const Index row : rows) {
    const Prediction& prediction = predictions[row];
    prediction.ok() ? predicted.push_back(row) : failures.add(records, row, prediction.error);
  }
  if (predicted.empty()) detail::fail<FileError>("{}: no row holds a molecule", table.name());
  std::vector<std::optional<detail::LabelColumn>> cells(columns.size());
  for (std::size_t task = 0; task < columns.size(); ++task) {
    if (columns[task]) cells[task].emplace(table, records, *columns[task]);
  }
  const detail::Labels labels =
      read_labels(table, records.size(), predicted, model.targets(), cells);
  Scores scores = detail::score_predictions(model.targets(), predictions, rows, labels.exact());
  for (std::size_t task = 0; task < columns.size(); ++task) {
    if (!columns[task]) scores.tasks[task].note = "not scored: no such column";
  }
  return {.scores = std::move(scores), .rows = records.size(), .failed_rows = failures.count()};
}

}  // namespace molweave
