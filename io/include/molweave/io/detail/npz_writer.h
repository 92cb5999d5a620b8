// Writes NumPy's .npz: a zip archive of named arrays.
#pragma once

#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "molweave/core/tensor.h"

namespace molweave::detail {

/// Arrays grow in temporary files, so memory does not grow with them. Until commit() ends, an
/// earlier file at the path stays as it was. Failures throw FileError.
class NpzWriter {
 public:
  explicit NpzWriter(const std::filesystem::path& path);

  /// Adds rows to the named array, whose type and other extents are those of its first rows.
  void append(const std::string& name, const Tensor& rows);
  void commit();

 private:
  struct Array {
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file = {nullptr, std::fclose};
    Shape shape;
    DType dtype = DType::kF32;
  };

  void check(bool succeeded) const;

  std::filesystem::path path_;
  std::map<std::string, Array> arrays_;
};

}  // namespace molweave::detail
