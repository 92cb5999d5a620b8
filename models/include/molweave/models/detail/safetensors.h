// The safetensors layout, with a checksum of the whole file among its metadata.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "molweave/layers/parameters.h"

namespace molweave::detail {

struct TensorFile {
  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;  // All f32.
};

void add_parameters(TensorFile& file, const std::string& prefix, const Parameters& parameters);
/// In the order of their names, less the prefix.
Parameters parameters_under(const TensorFile& file, const std::string& prefix);

std::string encode_tensor_file(const TensorFile& file);
/// Its last step: writes the checksum of the bytes into them.
void seal_tensor_file(std::string& bytes);

/// Throws FileError.
/// The checksum is verified before anything else is read.
TensorFile decode_tensor_file(std::string_view bytes);

}  // namespace molweave::detail
