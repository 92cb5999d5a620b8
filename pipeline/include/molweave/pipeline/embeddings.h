// Embeddings: a vector for each word, or for each Morgan substructure of molecules.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "molweave/chem/parse.h"
#include "molweave/core/tensor.h"

namespace molweave {

/// A molecule is read as a sentence of its substructures, each named by its Morgan identifier in
/// decimal, as in Mol2vec (Jaeger et al., 2018).
inline constexpr ParseOptions kMol2vecParsing{.morgan_radius = 1};

/// Immutable and cheap to copy.
class Embeddings {
 public:
  /// `vectors` is f32 [words, width]. Throws InvalidArgument if it is not, if a value is not
  /// finite, or if a word repeats, is empty or holds a space or a line end.
  Embeddings(std::vector<std::string> words, Tensor vectors);

  /// Reads word2vec's text or binary format, plain or gzipped. Throws FileError.
  static Embeddings load(const std::filesystem::path& path);
  /// Writes the text format if the name ends in ".txt", and else the binary one; ".gz" after that
  /// gzips it. Atomic: on failure it throws FileError, and an earlier file stays whole.
  void save(const std::filesystem::path& path) const;

  const std::vector<std::string>& words() const;
  const Tensor& vectors() const;
  std::optional<Index> find(const std::string& word) const;

  struct MoleculeVector {
    std::vector<float> values;  ///< The sum of its known substructures' vectors.
    Index unknown = 0;          ///< How many of its substructures have none.
  };
  /// For a molecule that was parsed with kMol2vecParsing.
  MoleculeVector of(const Molecule& molecule) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace molweave
