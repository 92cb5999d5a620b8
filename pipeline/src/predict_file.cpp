#include "molweave/pipeline/predict_file.h"

#include <tbb/parallel_pipeline.h>

#include <numeric>

#include "model_access.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/runtime.h"
#include "molweave/io/detail/cell_text.h"
#include "molweave/io/detail/csv_writer.h"
#include "molweave/io/detail/files.h"
#include "scoring.h"

namespace molweave {
namespace {

using detail::CsvWriter;
using detail::MoleculeTable;

constexpr Index kRowsPerBlock = 128;
constexpr std::size_t kBlocksPerThread = 4;  // In flight: one slow block does not idle the others.

struct Block {
  detail::Records records;
  CsvWriter csv;
  std::vector<std::pair<Index, std::string>> failures;
};

std::vector<std::string> added_columns(std::span<const Target> targets) {
  std::vector<std::string> names;
  for (const Target& target : targets) {
    names.push_back(target.name + "_pred");
    for (const std::string& name : target.classes) names.push_back(target.name + "_prob_" + name);
  }
  names.emplace_back("status");
  return names;
}

void write_header(const MoleculeTable& table, std::span<const Target> targets, CsvWriter& csv) {
  std::vector<std::string> names = table.columns();
  const auto taken = [&](std::string_view name) {
    return std::ranges::find(names, name, detail::trimmed) != names.end();
  };
  for (const std::string& wanted : added_columns(targets)) {
    std::string name = wanted;
    for (int suffix = 2; taken(name); ++suffix) name = fmt::format("{}_{}", wanted, suffix);
    if (name != wanted) {
      table.say(fmt::format("{}: there is a column {} already, so the new one is {}", table.name(),
                            detail::in_quotes(wanted), detail::in_quotes(name)));
    }
    names.push_back(name);
  }
  for (const std::string& name : names) csv.add(name);
  csv.end_row();
}

// `values` is empty for a row that failed.
void write_values(std::span<const Target> targets, std::span<const float> values, CsvWriter& csv) {
  const bool failed = values.empty();
  for (const Target& target : targets) {
    if (failed) {
      for (std::size_t cell = 0; cell <= target.classes.size(); ++cell) csv.add("");
      continue;
    }
    const std::span<const float> own = values.first(target.output_count());
    if (target.type == TaskType::kMulticlass) {
      csv.add(target.classes[std::ranges::max_element(own) - own.begin()]);
    }
    for (const float value : own) csv.add(value);
    values = values.subspan(own.size());
  }
}

void predict_block(const Predictor& predictor, const MoleculeTable& table, Block& block) {
  std::vector<Index> rows(block.records.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Prediction> predictions = detail::predict_rows(predictor, table, block.records, rows);
  for (const Index row : rows) {
    Prediction& prediction = predictions[row];
    // With cells left over, only a first column is sure to be in its place.
    const std::string surplus = table.surplus(block.records, row);
    if (!surplus.empty() && (table.smiles_column() > 0 || !prediction.ok())) {
      prediction = {.error = prediction.ok() ? surplus : prediction.error + "; " + surplus};
    }
    for (Index column = 0; column < std::ssize(table.columns()); ++column) {
      block.csv.add(block.records.cell(row, column));
    }
    write_values(predictor.model().targets(), prediction.values, block.csv);
    block.csv.add(!prediction.ok()  ? "error: " + prediction.error
                  : surplus.empty() ? "ok"
                                    : "warning: " + surplus);
    block.csv.end_row();
    if (!prediction.ok()) block.failures.emplace_back(row, std::move(prediction.error));
  }
}

}  // namespace

PredictFileSummary predict_file(const Predictor& predictor, const std::filesystem::path& input,
                                const std::filesystem::path& output,
                                const PredictFileOptions& options) {
  detail::check_distinct(output, input);
  const Model& model = predictor.model();
  MoleculeTable table(input, options.input, detail::ModelAccess::data(model).smiles_column);
  detail::OutputFile file(output, detail::OutputFile::Compression::kIfNamedGz);
  CsvWriter header(options.verbatim);
  write_header(table, model.targets(), header);
  file.write(header.text());

  PredictFileSummary summary{.guarded_cells = header.guarded_cells()};
  detail::FailureLog failures(table);
  const auto read = [&](tbb::flow_control& control) {
    Block block{.records = table.read(kRowsPerBlock), .csv = CsvWriter(options.verbatim)};
    if (block.records.size() == 0) control.stop();
    return block;
  };
  const auto predict = [&](Block block) {
    predict_block(predictor, table, block);
    return block;
  };
  const auto write = [&](const Block& block) {
    for (const auto& [row, error] : block.failures) {
      if (options.strict) {
        detail::fail<FileError>("{}: {}", table.place(block.records, row, table.smiles_column()),
                                error);
      }
      failures.add(block.records, row, error);
    }
    file.write(block.csv.text());
    summary.rows += block.records.size();
    summary.guarded_cells += block.csv.guarded_cells();
    if (options.on_progress) options.on_progress(summary.rows);
  };
  // In a context of its own, a host's cancellation cannot end the stream early and unnoticed.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_pipeline(
      kBlocksPerThread * thread_count(),
      tbb::make_filter<void, Block>(tbb::filter_mode::serial_in_order, read) &
          tbb::make_filter<Block, Block>(tbb::filter_mode::parallel, predict) &
          tbb::make_filter<Block, void>(tbb::filter_mode::serial_in_order, write),
      context);
  file.commit();
  summary.failed_rows = failures.count();
  return summary;
}

}  // namespace molweave
