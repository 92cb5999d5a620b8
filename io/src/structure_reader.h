// Streams the records of an SD file, or the frames of an XYZ file, as rows of a table.
#pragma once

#include <map>

#include "line_reader.h"
#include "molweave/io/detail/table_reader.h"

namespace molweave::detail {

/// By the first lines, or else by the file's `extension`.
std::optional<StructureFormat> structure_format(LineReader& lines, std::string_view extension);

/// Records need not have the same fields, and a table must name its columns first. A regular file
/// is therefore read twice; of a pipe, only the first records are looked at.
class StructureReader {
 public:
  StructureReader(const std::filesystem::path& path, LineReader& lines, StructureFormat format);

  StructureFormat format() const { return format_; }
  const std::vector<std::string>& fields() const { return fields_; }
  bool read_row(Records& records);

  struct Entry {
    Index line = 0;
    std::string structure;
    /// An SD record's title, or the words of a comment that are no keys or values, have an empty
    /// name.
    std::vector<std::pair<std::string, std::string>> fields;
  };

 private:
  std::optional<Entry> next_entry(LineReader& lines) const;
  void add_columns(const Entry& entry);

  LineReader& lines_;
  StructureFormat format_;
  std::vector<std::string> fields_;
  std::map<std::string, std::size_t> columns_;
  std::deque<Entry> ahead_;
};

}  // namespace molweave::detail
