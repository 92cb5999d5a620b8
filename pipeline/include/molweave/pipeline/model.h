// Model: trained networks and all that is needed to use them.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "molweave/chem/parse.h"
#include "molweave/models/target.h"

namespace molweave {

namespace detail {
struct ModelData;
struct ModelAccess;
}  // namespace detail

/// What a file of Chemprop 2 does not record of its training. A config.toml in the training's
/// folder adds to this.
struct ChempropOptions {
  Hydrogens hydrogens = Hydrogens::kImplicit;
  bool ignore_stereo = false;
  bool operator==(const ChempropOptions&) const = default;
};

/// Comes from train() or load(). Immutable and cheap to copy.
class Model {
 public:
  /// Reads our files and Chemprop's, and runs no code from either. Throws FileError if the file is
  /// unreadable, damaged, too new, or of a kind that docs/chemprop.md does not cover.
  static Model load(const std::filesystem::path& path, const ChempropOptions& options = {});
  /// The mean of models of one form. Throws Error if they differ in more than weights and scaling.
  static Model ensemble(std::span<const Model> models);
  /// Atomic: on failure it throws FileError, and an earlier file at `path` stays whole.
  void save(const std::filesystem::path& path) const;

  const std::vector<Target>& targets() const;
  Index molecules_per_row() const;
  /// The names of the numbers that it reads beside the molecules. Usually none.
  std::vector<std::string> descriptors() const;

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
