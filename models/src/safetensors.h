// The safetensors layout, with a checksum of the whole file among its metadata.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "molweave/core/tensor.h"

namespace molweave::detail {

struct TensorFile {
  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;  // All f32.
};

std::string encode_tensor_file(const TensorFile& file);

/// Throws FileError, or one of nlohmann::json's exceptions for a header of another structure.
/// The checksum is verified before anything else is read.
TensorFile decode_tensor_file(std::string_view bytes);

}  // namespace molweave::detail
