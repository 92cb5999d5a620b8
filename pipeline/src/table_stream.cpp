#include "table_stream.h"

#include <tbb/parallel_pipeline.h>

#include <set>

#include "molweave/core/detail/fail.h"
#include "molweave/core/runtime.h"
#include "molweave/core/shaping.h"
#include "molweave/io/detail/cell_text.h"
#include "molweave/io/detail/files.h"
#include "molweave/io/detail/npz_writer.h"

namespace molweave::detail {
namespace {

constexpr Index kRowsPerBlock = 128;
constexpr std::size_t kBlocksPerThread = 4;  // In flight: one slow block does not idle the others.

struct Task {
  Block block;
  std::function<void()> finish;
};

void write_header(const MoleculeTable& table, std::vector<std::string> added, CsvWriter& csv) {
  std::set<std::string, std::less<>> taken;
  for (const std::string& name : table.columns()) {
    csv.add(name);
    taken.emplace(trimmed(name));
  }
  if (table.gains_smiles()) added.insert(added.begin(), "smiles");
  added.emplace_back("status");
  for (const std::string& wanted : added) {
    std::string name = wanted;
    for (int suffix = 2; !taken.insert(name).second; ++suffix)
      name = fmt::format("{}_{}", wanted, suffix);
    if (name != wanted) {
      table.say(fmt::format("{}: there is a column {} already, so the new one is {}", table.name(),
                            in_quotes(wanted), in_quotes(name)));
    }
    csv.add(name);
  }
  csv.end_row();
}

void write_rows(const MoleculeTable& table, const RowJob& job, const Block& block, CsvWriter& csv) {
  const bool gains_smiles = table.gains_smiles();
  for (Index row = 0; row < block.records.size(); ++row) {
    for (Index column = 0; column < std::ssize(table.columns()); ++column)
      csv.add(block.records.cell(row, column));
    if (gains_smiles) csv.add(block.rows.smiles[row]);
    const auto& [values, error, warning] = block.rows.results[row];
    if (!error.empty()) {
      for (std::size_t cell = 0; cell < job.columns.size(); ++cell) csv.add("");
    } else if (job.write) {
      job.write(values, csv);
    } else {
      for (const float value : values) csv.add(value);
    }
    csv.add(!error.empty() ? "error: " + error : warning.empty() ? "ok" : "warning: " + warning);
    csv.end_row();
  }
}

}  // namespace

StreamSummary stream_blocks(MoleculeTable& table, const ParseOptions& parsing,
                            const StreamOptions& options, const BlockJob& job) {
  using Handle = std::shared_ptr<Task>;
  StreamSummary summary;
  FailureLog failures(table);
  const auto read = [&](tbb::flow_control& control) {
    Handle task = std::make_shared<Task>(Task{{table.read(kRowsPerBlock)}});
    if (task->block.records.size() == 0) control.stop();
    return task;
  };
  const auto compute = [&](Handle task) {
    task->block.rows = parse_rows(table, task->block.records, parsing, Surplus::kWarn);
    task->finish = job(task->block);
    return task;
  };
  const auto write = [&](const Handle& task) {
    const auto& [records, rows] = task->block;
    for (Index row = 0; row < records.size(); ++row) {
      const std::string& error = rows.results[row].error;
      if (error.empty()) continue;
      if (options.strict) fail<FileError>("{}: {}", table.place(records, row), error);
      failures.add(records, row, error);
    }
    task->finish();
    summary.rows += records.size();
    if (options.on_progress) options.on_progress(summary.rows);
  };
  // In a context of its own, a host's cancellation cannot end the stream early and unnoticed.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_pipeline(
      kBlocksPerThread * thread_count(),
      tbb::make_filter<void, Handle>(tbb::filter_mode::serial_in_order, read) &
          tbb::make_filter<Handle, Handle>(tbb::filter_mode::parallel, compute) &
          tbb::make_filter<Handle, void>(tbb::filter_mode::serial_in_order, write),
      context);
  summary.failed_rows = failures.count();
  return summary;
}

StreamSummary write_csv(MoleculeTable& table, const RowJob& job,
                        const std::filesystem::path& output, const StreamOptions& options) {
  OutputFile file(output, OutputFile::Compression::kIfNamedGz);
  Index guarded_cells = 0;
  const auto write = [&](const CsvWriter& csv) {
    file.write(csv.text());
    guarded_cells += csv.guarded_cells();
  };
  CsvWriter header(options.verbatim);
  write_header(table, job.columns, header);
  write(header);
  StreamSummary summary = stream_blocks(table, job.parsing, options, [&](Block& block) {
    block.rows.take_results(job.compute(block.rows));
    CsvWriter csv(options.verbatim);
    write_rows(table, job, block, csv);
    return [&write, csv = std::move(csv)] { write(csv); };
  });
  file.commit();
  summary.guarded_cells = guarded_cells;
  return summary;
}

StreamSummary write_vectors(MoleculeTable& table, const RowJob& job,
                            const std::filesystem::path& output, const StreamOptions& options,
                            Index extras) {
  if (output.extension() != ".npz") return write_csv(table, job, output, options);
  NpzWriter archive(output);
  const Index width = std::ssize(job.columns);
  const auto append = [&](const Tensor& rows, const Tensor& ok) {
    archive.append("vectors", slice(rows, 1, 0, width - extras));
    for (Index column = width - extras; column < width; ++column) {
      archive.append(job.columns[column], reshape(slice(rows, 1, column, column + 1), ok.shape()));
    }
    archive.append("ok", ok);
  };
  append(zeros({0, width}), zeros({0}, DType::kBool));
  const Tensor missing = full({1, width}, std::numeric_limits<double>::quiet_NaN());
  const StreamSummary summary = stream_blocks(table, job.parsing, options, [&](Block& block) {
    block.rows.take_results(job.compute(block.rows));
    return [&] {
      for (const Prediction& result : block.rows.results) {
        append(result.ok() ? view<float>(result.values, {1, width}) : missing,
               tensor<bool>({result.ok()}));
      }
    };
  });
  archive.commit();
  return summary;
}

std::vector<std::string> numbered_columns(std::string_view prefix, Index count) {
  std::vector<std::string> names(count);
  for (Index number = 0; number < count; ++number)
    names[number] = fmt::format("{}{}", prefix, number);
  return names;
}

}  // namespace molweave::detail
