// Streams the rows of a delimited table or of a SMILES list.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "molweave/io/detail/records.h"

namespace molweave::detail {

class LineReader;

/// The file may be gzipped; "-" is standard input. Cells come back as typed, in UTF-8, less their
/// quoting. A header is a row like any other. Rows that are all blank are passed over.
/// Throws FileError if the file cannot be read.
class TableReader {
 public:
  /// `resembles_smiles` tells a list whose names have commas from a table, if the file's name does
  /// not.
  explicit TableReader(const std::filesystem::path& path,
                       bool (*resembles_smiles)(std::string_view) = nullptr);
  ~TableReader();

  /// The file, as messages name it.
  const std::string& name() const;
  /// Comma, semicolon or tab; none for a SMILES list, whose fields are set off by white space.
  std::optional<char> delimiter() const { return delimiter_; }

  /// Adds the next row to `records`. False at the end of the file.
  bool read_row(Records& records);

 private:
  void read_delimited(std::string_view line, Records& records);

  std::unique_ptr<LineReader> lines_;
  std::optional<char> delimiter_;
  Index list_fields_ = 2;
};

}  // namespace molweave::detail
