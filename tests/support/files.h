// Files for tests: scratch folders, fixtures, and data that is not in the repository.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace molweave {

/// A new folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;
  /// Sorted.
  std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

using Rows = std::vector<std::vector<std::string>>;

/// Every row of a table, the header too.
Rows read_rows(const std::filesystem::path& path);

std::filesystem::path fixture(const std::string& name);

/// A file under $MOLWEAVE_SHARED, if that is set.
std::optional<std::filesystem::path> shared_file(const std::string& name);

}  // namespace molweave
