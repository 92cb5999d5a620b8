#include "support/files.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "molweave/io/detail/table_reader.h"

namespace molweave {

namespace fs = std::filesystem;

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "molweave-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::write(const std::string& name, std::string_view bytes) const {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::vector<std::string> Scratch::names() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(path_)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

Rows read_rows(const fs::path& path) {
  detail::TableReader reader(path);
  detail::Records records;
  Rows rows;
  while (reader.read_row(records)) {
    const Index row = records.size() - 1;
    rows.emplace_back();
    for (Index column = 0; column < records.width(row); ++column) {
      rows.back().emplace_back(records.cell(row, column));
    }
  }
  return rows;
}

fs::path fixture(const std::string& name) { return fs::path(MOLWEAVE_FIXTURES) / name; }

std::optional<fs::path> shared_file(const std::string& name) {
  const char* folder = std::getenv("MOLWEAVE_SHARED");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return fs::path(folder) / name;
}

}  // namespace molweave
