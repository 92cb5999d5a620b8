// Everything in a model file, and its bytes. docs/model-format.md specifies them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "molweave/models/detail/network.h"

namespace molweave::detail {

inline constexpr int kModelFormatVersion = 1;

/// How molecules were turned into features when the model was trained.
struct Featurization {
  std::map<std::string, std::string> choices;
  std::string rdkit_version;
  /// SMILES to a digest of their features, which shows whether another RDKit sees them alike.
  std::map<std::string, std::string> reference_molecules;
};

struct ModelData {
  Architecture architecture;
  std::vector<Parameters> members;
  Featurization featurization;
  /// One name for each component; none if they are not known.
  std::vector<std::string> smiles_columns;
  /// For a model that reads coordinates: the atomic numbers that it was trained on.
  std::set<int> elements;
  /// A record for people of how the model was trained. Nothing depends on it.
  std::map<std::string, std::string> training;
  /// What a user should know of how the file was read. Not stored.
  std::vector<std::string> notes;
};

/// Throws InvalidArgument or FileError unless the weights are finite and fit the architecture.
void check_model(const ModelData& model);

std::string encode_model(const ModelData& model);

/// Throws FileError, saying why, unless `bytes` are a whole, undamaged and consistent model.
ModelData decode_model(std::string_view bytes);

/// The model's description, without its weights, as a JSON object.
std::string describe_model(const ModelData& model);

}  // namespace molweave::detail
