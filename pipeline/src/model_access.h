// The pipeline's way in and out of a Model.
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

/// How this build turns molecules into features.
Featurization current_featurization(Representation representation);
/// With the sizes of those features.
Architecture architecture_for(const NetworkOptions& network, std::vector<Target> targets);
BatchOptions batch_options(const NetworkOptions& network);
TableNeeds needs_of(const Model& model);

}  // namespace molweave::detail
