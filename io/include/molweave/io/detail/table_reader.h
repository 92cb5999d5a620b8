// Streams the rows of a delimited table, a SMILES list, an SD file or an XYZ file.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "molweave/io/detail/records.h"

namespace molweave::detail {

class LineReader;
class StructureReader;

enum class StructureFormat : std::uint8_t { kSd, kXyz };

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

  /// A file of structures has no header row. Each of its rows has a cell for each of fields(), then
  /// the structure's text, then any fields that came too late to get a column.
  std::optional<StructureFormat> structure_format() const;
  const std::vector<std::string>& fields() const;

  /// Adds the next row to `records`. False at the end of the file.
  bool read_row(Records& records);

 private:
  void read_delimited(std::string_view line, Records& records);

  std::unique_ptr<LineReader> lines_;
  std::unique_ptr<StructureReader> structures_;
  std::optional<char> delimiter_;
  Index list_fields_ = 2;
};

}  // namespace molweave::detail
