// Model: trained networks and all that is needed to use them.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "molweave/models/target.h"

namespace molweave {

namespace detail {
struct ModelData;
struct ModelAccess;
}  // namespace detail

/// Comes from train() or load(). Immutable and cheap to copy.
class Model {
 public:
  /// Runs no code from the file. Throws FileError if it is unreadable, damaged or too new.
  static Model load(const std::filesystem::path& path);

  /// Atomic: on failure it throws FileError, and an earlier file at `path` stays whole.
  void save(const std::filesystem::path& path) const;

  const std::vector<Target>& targets() const;

  /// Everything but the weights, as the JSON object that docs/model-format.md describes.
  std::string describe() const;

  /// Reasons for caution, such as an RDKit that sees some molecules differently from the one that
  /// the model was trained with. Usually none.
  std::vector<std::string> warnings() const;

 private:
  friend detail::ModelAccess;
  explicit Model(std::shared_ptr<const detail::ModelData> data) : data_(std::move(data)) {}

  std::shared_ptr<const detail::ModelData> data_;
};

}  // namespace molweave
