#include "molweave/models/detail/safetensors.h"

#include <nlohmann/json.hpp>
#include <xxhash.h>

#include <bit>
#include <cstring>

#include "json_text.h"
#include "molweave/core/detail/fail.h"

namespace molweave::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "files hold little-endian numbers");

using Json = nlohmann::ordered_json;

// Every header starts with these bytes, so the checksum is at a fixed place in the file.
constexpr std::string_view kOpening = R"({"__metadata__":{"checksum":")";
constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);
constexpr std::size_t kChecksumAt = kLengthBytes + kOpening.size();
constexpr std::size_t kChecksumDigits = 32;

std::string checksum_of(std::string_view bytes) {
  const std::string zeros(kChecksumDigits, '0');
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  for (const std::string_view part : {bytes.substr(0, kChecksumAt), std::string_view(zeros),
                                      bytes.substr(kChecksumAt + kChecksumDigits)}) {
    XXH3_128bits_update(&state, part.data(), part.size());
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

// Reads a tensor that lies in `data`. The bytes are counted before anything is allocated.
Tensor decode_tensor(const std::string& name, const Json& entry, std::string_view data) {
  const auto shape = entry.at("shape").get<Shape>();
  const auto begin = entry.at("data_offsets").at(0).get<std::size_t>();
  const auto end = entry.at("data_offsets").at(1).get<std::size_t>();
  double bytes = sizeof(float);
  for (const Index extent : shape) bytes *= static_cast<double>(extent);
  if (entry.at("dtype") != "F32" || begin >= end || end > data.size() ||
      bytes != static_cast<double>(end - begin)) {
    fail<FileError>("tensor \"{}\" is not f32 data of shape {} within the file", name,
                    to_string(shape));
  }
  Tensor tensor = Tensor::uninitialized(shape);
  std::memcpy(tensor.mutable_values<float>().data(), data.data() + begin, end - begin);
  return tensor;
}

}  // namespace

void add_parameters(TensorFile& file, const std::string& prefix, const Parameters& parameters) {
  for (ParameterId id = 0; id < parameters.size(); ++id)
    file.tensors[prefix + parameters.names()[id]] = parameters.values()[id];
}

Parameters parameters_under(const TensorFile& file, const std::string& prefix) {
  Parameters parameters;
  for (auto entry = file.tensors.lower_bound(prefix);
       entry != file.tensors.end() && entry->first.starts_with(prefix); ++entry) {
    parameters.add(entry->first.substr(prefix.size()), entry->second);
  }
  return parameters;
}

std::string encode_tensor_file(const TensorFile& file) {
  Json header = {{"__metadata__", {{"checksum", std::string(kChecksumDigits, '0')}}}};
  for (const auto& [key, value] : file.metadata) header["__metadata__"][key] = value;
  std::string data;
  for (const auto& [name, tensor] : file.tensors) {
    const std::span<const float> values = tensor.values<float>();
    header[name] = {{"dtype", "F32"},
                    {"shape", tensor.shape()},
                    {"data_offsets", {data.size(), data.size() + values.size_bytes()}}};
    data.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }
  std::string text = header.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.append(-text.size() % kLengthBytes, ' ');  // Aligns the data.
  const std::uint64_t length = text.size();
  std::string bytes(reinterpret_cast<const char*>(&length), kLengthBytes);
  bytes.append(text).append(data);
  seal_tensor_file(bytes);
  return bytes;
}

void seal_tensor_file(std::string& bytes) {
  if (bytes.size() >= kChecksumAt + kChecksumDigits)
    bytes.replace(kChecksumAt, kChecksumDigits, checksum_of(bytes));
}

TensorFile decode_tensor_file(std::string_view bytes) try {
  if (bytes.size() < kChecksumAt + kChecksumDigits ||
      !bytes.substr(kLengthBytes).starts_with(kOpening)) {
    fail<FileError>("not a molweave model (\"molweave train\" writes one)");
  }
  if (bytes.substr(kChecksumAt, kChecksumDigits) != checksum_of(bytes)) {
    fail<FileError>("the checksum does not match: the file is damaged or cut short");
  }
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), kLengthBytes);
  constexpr std::uint64_t kLongestHeader = 16 << 20;
  if (length > kLongestHeader)
    fail<FileError>("the header is longer than {} MiB", kLongestHeader >> 20);
  if (length > bytes.size() - kLengthBytes) fail<FileError>("the header is longer than the file");
  const Json header = parse_json(bytes.substr(kLengthBytes, length));
  const std::string_view data = bytes.substr(kLengthBytes + length);

  TensorFile file;
  std::size_t used = 0;
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") {
      entry.get_to(file.metadata);
      continue;
    }
    used += (file.tensors[name] = decode_tensor(name, entry, data)).size() * sizeof(float);
    if (used > data.size()) fail<FileError>("tensor \"{}\" overlaps another", name);
  }
  file.metadata.erase("checksum");
  return file;
} catch (const Json::exception& error) {
  fail<FileError>("the header is malformed: {}", error.what());
} catch (const InvalidArgument& error) {
  fail<FileError>("the header is inconsistent: {}", error.what());
}

}  // namespace molweave::detail
