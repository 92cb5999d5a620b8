// Writes NumPy's .npz: a zip archive of named arrays.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "molweave/core/tensor.h"
#include "molweave/io/detail/files.h"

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
    TemporaryFile file;
    Shape shape;
    DType dtype = DType::kF32;
  };

  std::filesystem::path path_;
  std::map<std::string, Array> arrays_;
};

}  // namespace molweave::detail
