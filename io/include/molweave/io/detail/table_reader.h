// Streams the rows of a delimited table, a SMILES list, an SD file or an XYZ file.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "molweave/io/detail/records.h"
#include "molweave/io/file_options.h"

namespace molweave::detail {

class LineReader;
class StructureReader;

enum class StructureFormat : std::uint8_t { kSd, kXyz };

/// The file may be gzipped; "-" is standard input. Cells come back as typed, in UTF-8, less their
/// quoting. A header is a row like any other. Rows that are all blank are passed over.
/// Throws FileError if the file cannot be read.
class TableReader {
 public:
  using CellTest = bool (*)(std::string_view);

  /// `resembles_smiles` settles what the shape of the lines leaves open: the delimiter, and whether
  /// a quote is a stray.
  explicit TableReader(const std::filesystem::path& path, const FileOptions& options = {},
                       CellTest resembles_smiles = nullptr);
  ~TableReader();

  /// The file, as messages name it.
  const std::string& name() const;
  std::string encoding() const;
  /// None for a SMILES list, whose fields are set off by white space.
  std::optional<char> delimiter() const { return delimiter_; }

  /// A file of structures has no header row. Each of its rows has a cell for each of fields(), then
  /// the structure's text, then any fields that came too late to get a column.
  std::optional<StructureFormat> structure_format() const;
  const std::vector<std::string>& fields() const;

  /// Adds the next row to `records`. False at the end of the file.
  bool read_row(Records& records);

 private:
  void choose_delimiter(const std::vector<std::string>& sample, const std::string& extension);
  void count_list_fields(const std::vector<std::string>& sample);
  bool is_row_of_its_own(std::string_view line) const;
  void read_delimited(std::string_view line, Records& records);

  std::unique_ptr<LineReader> lines_;
  std::unique_ptr<StructureReader> structures_;
  CellTest resembles_smiles_;
  Index last_width_ = 0;
  std::optional<char> delimiter_;
  Index list_fields_ = 2;
};

}  // namespace molweave::detail
