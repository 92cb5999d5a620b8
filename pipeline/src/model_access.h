// The pipeline's way in and out of a Model, and from molecules to what its network reads.
#pragma once

#include "molecule_table.h"
#include "molweave/chem/features.h"
#include "molweave/models/detail/model_data.h"
#include "molweave/pipeline/model.h"

namespace molweave::detail {

struct ModelAccess {
  static Model wrap(ModelData data) { return Model(std::make_shared<ModelData>(std::move(data))); }
  static const ModelData& data(const Model& model) { return *model.data_; }
};

/// As Model::load(), but a bare encoder gives a model without targets.
ModelData load_model_data(const std::filesystem::path& path, const ChempropOptions& options);
TableNeeds needs_of(const Model& model);

/// A preparation as a model file records it, and back. The second throws FileError if it cannot.
std::map<std::string, std::string> feature_choices(Representation representation,
                                                   const Preparation& preparation);
Preparation preparation_of(const ModelData& model);
/// How this build turns molecules into features.
Featurization current_featurization(Representation representation, const Preparation& preparation);
std::string feature_digest(std::string_view smiles);

/// With the sizes of the features.
Architecture architecture_for(const NetworkOptions& network, std::vector<Target> targets,
                              FeatureSet features = FeatureSet::kDefault);
BatchOptions batch_options(const NetworkOptions& network,
                           FeatureSet features = FeatureSet::kDefault);

/// Each row's molecules and descriptors, row after row.
struct RowData {
  std::span<const Molecule> molecules;
  std::span<const double> descriptors;

  Index atom_count(const Architecture& architecture, Index row) const;
  Inputs inputs(const Architecture& architecture, const BatchOptions& batching,
                std::span<const Index> rows) const;
};

}  // namespace molweave::detail
