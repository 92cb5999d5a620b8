// Runs a job over a table, block by block, on all threads and in bounded memory.
#pragma once

#include <filesystem>

#include "molweave/io/detail/csv_writer.h"
#include "molweave/pipeline/stream.h"
#include "parse_rows.h"

namespace molweave::detail {

struct Block {
  Records records;
  ParsedRows rows;
};

/// Takes a parsed block, on any thread, and returns the rest of its work, which is done for one
/// block at a time and in order. It may fail rows.
using BlockJob = std::function<std::function<void()>(Block&)>;

StreamSummary stream_blocks(MoleculeTable& table, const ParseOptions& parsing,
                            const StreamOptions& options, const BlockJob& job);

/// Numbers for each molecule.
struct RowJob {
  ParseOptions parsing;
  std::function<std::vector<Prediction>(const ParsedRows&)> compute;
  std::vector<std::string> columns;
  /// Writes a row's numbers under those columns; by default, one under each.
  std::function<void(std::span<const float>, CsvWriter&)> write;
};

/// CSV: the table's cells, the job's columns and a status.
StreamSummary write_csv(MoleculeTable& table, const RowJob& job,
                        const std::filesystem::path& output, const StreamOptions& options);
/// The same, or if `output` ends in ".npz", the arrays "vectors" and "ok". The last `extras`
/// columns are then no part of the vectors, but arrays of their own.
StreamSummary write_vectors(MoleculeTable& table, const RowJob& job,
                            const std::filesystem::path& output, const StreamOptions& options,
                            Index extras = 0);

/// `prefix` with each number below `count`.
std::vector<std::string> numbered_columns(std::string_view prefix, Index count);

}  // namespace molweave::detail
