// The pipeline's way in and out of a Model.
#pragma once

#include "molweave/models/detail/model_data.h"
#include "molweave/pipeline/model.h"

namespace molweave::detail {

struct ModelAccess {
  static Model wrap(ModelData data) { return Model(std::make_shared<ModelData>(std::move(data))); }
  static const ModelData& data(const Model& model) { return *model.data_; }
};

/// How this build turns molecules into features.
Featurization current_featurization();

}  // namespace molweave::detail
