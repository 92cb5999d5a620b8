// Chemprop's model files, converted. docs/chemprop.md says which are covered.
#pragma once

#include <filesystem>

#include "molweave/models/detail/model_data.h"
#include "molweave/pipeline/model.h"

namespace molweave::detail {

/// A bare encoder gives a model without targets. Throws FileError, without the file's name.
ModelData import_chemprop(std::string_view bytes, const ChempropOptions& options);

/// `options`, plus what the config.toml of the training that wrote `model` says, if there is one.
/// Returns a note on where the settings came from.
std::string add_config(const std::filesystem::path& model, ChempropOptions& options);

}  // namespace molweave::detail
