#include "molweave/io/detail/torch_file.h"

#include <zip.h>

#include <cstring>

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {
namespace {

// The pickle of the number with which the older layout starts.
constexpr std::string_view kOldOpening = "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Archive open_archive(std::string_view bytes) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  Archive archive(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
  if (archive) return archive;
  zip_source_free(source);
  throw FileError("the zip archive is damaged or cut short");
}

// libzip compares the checksum once a read has met the end.
std::string read_member(zip_t* archive, const zip_stat_t& entry) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(archive, entry.index, 0), zip_fclose);
  std::string bytes(entry.size, '\0');
  char beyond = 0;
  if (!file || zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
      zip_fread(file.get(), &beyond, 1) != 0) {
    fail<FileError>("{} in the zip archive is damaged", in_quotes(entry.name));
  }
  return bytes;
}

// A reference to a storage is ("storage", its class, its key, its device, its length).
Index element_bytes(const PickleValue& reference) {
  static const std::map<std::string_view, Index> kSizes = {
      {"DoubleStorage", 8}, {"LongStorage", 8}, {"FloatStorage", 4}, {"IntStorage", 4},
      {"HalfStorage", 2},   {"ByteStorage", 1}, {"BoolStorage", 1}};
  const auto found = kSizes.find(reference.item(1).short_name());
  if (found == kSizes.end())
    fail<FileError>("{} is not a known storage", in_quotes(reference.item(1).text));
  return found->second;
}

Shape counts_in(const PickleValue& tuple) {
  Shape counts;
  for (const PickleValue* item : tuple.items) {
    if (counts.emplace_back(item->as_integer()) < 0 || counts.size() > 2)
      throw FileError("a tensor is no vector or matrix");
  }
  return counts;
}

}  // namespace

bool is_torch_file(std::string_view bytes) {
  // A safetensors file starts with a length, which could begin with these letters but ends in zeros
  // and is followed by its JSON.
  return (bytes.starts_with("PK\3\4") &&
          bytes.substr(std::min<std::size_t>(bytes.size(), 8), 2) != "{\"") ||
         bytes.starts_with(kOldOpening);
}

TorchFile::TorchFile(std::string_view bytes) {
  bytes.starts_with(kOldOpening) ? read_old_layout(bytes) : read_archive(bytes);
}

void TorchFile::read_archive(std::string_view bytes) {
  constexpr std::size_t kMostExpansion = 20;  // PyTorch does not compress, but people rezip.
  const Archive archive = open_archive(bytes);
  std::size_t room = kMostExpansion * bytes.size();
  for (zip_int64_t number = 0; number < zip_get_num_entries(archive.get(), 0); ++number) {
    zip_stat_t entry;
    if (zip_stat_index(archive.get(), number, 0, &entry) != 0 || entry.name == nullptr ||
        entry.size > room) {
      fail<FileError>("the zip archive is damaged, or declares over {} times its own size",
                      kMostExpansion);
    }
    room -= entry.size;
    std::string_view content = members_.emplace_back(read_member(archive.get(), entry));
    std::string_view name = entry.name;
    name.remove_prefix(name.find('/') + 1);  // The top folder has any name.
    if (name == "data.pkl") pickle_ = std::make_unique<Pickle>(content);
    if (name.starts_with("data/")) storages_.emplace(name.substr(5), content);
    if (name == "byteorder" && content != "little")
      throw FileError("the tensors are not little-endian");
  }
  if (!pickle_) throw FileError("not a model: the zip archive has no data.pkl");
}

// Three pickles of preamble, the object, the storages' keys, and each storage after its length.
void TorchFile::read_old_layout(std::string_view bytes) {
  for (int number = 0; number < 4; ++number) pickle_ = std::make_unique<Pickle>(bytes);
  std::map<std::string_view, Index> sizes;
  for (const PickleValue& value : pickle_->values()) {
    if (value.kind == PickleValue::Kind::kPersistent && value.item(0).text == "storage") {
      sizes[value.item(2).text] = element_bytes(value);
    }
  }
  const Pickle keys(bytes);
  for (const PickleValue* key : keys.root().items) {
    std::uint64_t length = 0;
    if (bytes.size() < sizeof length || !sizes.contains(key->text))
      throw FileError("the file is damaged or cut short");
    std::memcpy(&length, bytes.data(), sizeof length);
    bytes.remove_prefix(sizeof length);
    if (length > bytes.size() / sizes[key->text]) throw FileError("the file is cut short");
    bytes.remove_prefix(
        (storages_[std::string(key->text)] = bytes.substr(0, length * sizes[key->text])).size());
  }
}

// The arguments are the storage, an offset, the shape and the strides.
Tensor TorchFile::tensor(const PickleValue& value) const {
  const PickleValue& call = value.short_name() == "_rebuild_parameter" ? value.item(0) : value;
  if (call.short_name() != "_rebuild_tensor_v2")
    fail<FileError>("{} is not a tensor", in_quotes(call.text));
  if (const std::string_view type = call.item(0).item(1).short_name(); type != "FloatStorage") {
    fail<FileError>("weights are in a {}; only 32-bit floats are read", in_quotes(type));
  }
  const auto storage = storages_.find(call.item(0).item(2).text);
  if (storage == storages_.end()) throw FileError("a tensor's storage is missing");
  const Index offset = call.item(1).as_integer();
  const Shape shape = counts_in(call.item(2));
  Shape extents = shape;
  Shape strides = counts_in(call.item(3));
  extents.resize(2, 1);
  strides.resize(2, 0);
  const auto wide = [](Index count) { return static_cast<double>(count); };
  const double length = wide(std::ssize(storage->second) / Index{sizeof(float)});
  const double last = wide(offset) + wide(extents[0] - 1) * wide(strides[0]) +
                      wide(extents[1] - 1) * wide(strides[1]);
  const double size = wide(extents[0]) * wide(extents[1]);
  if (offset < 0 || size < 1 || size > length || last >= length) {
    fail<FileError>("a tensor of shape {} does not lie within its storage", to_string(shape));
  }
  Tensor result = Tensor::uninitialized(shape);
  float* out = result.mutable_values<float>().data();
  for (Index row = 0; row < extents[0]; ++row) {
    for (Index column = 0; column < extents[1]; ++column) {
      std::memcpy(out++,
                  storage->second.data() +
                      (offset + row * strides[0] + column * strides[1]) * sizeof(float),
                  sizeof(float));
    }
  }
  return result;
}

// An array's state is (1, shape, dtype, order, bytes). Protocol 2 has no bytes, and calls encode()
// on a text with one letter for each.
std::vector<double> numbers_in(const PickleValue& value) {
  std::vector<double> numbers;
  if (value.state == nullptr) {
    for (const PickleValue* item : value.items) numbers.push_back(item->as_number());
    return numbers;
  }
  const PickleValue& data = value.state->item(4);
  std::string bytes(data.text);
  if (data.kind == PickleValue::Kind::kObject) {
    const std::string_view letters = data.item(0).text;
    bytes.clear();
    for (std::size_t i = 0; i < letters.size(); ++i) {
      const bool is_long = (letters[i] & 0x80) != 0 && i + 1 < letters.size();
      bytes +=
          is_long ? static_cast<char>((letters[i] & 3) << 6 | (letters[i + 1] & 0x3f)) : letters[i];
      i += is_long ? 1 : 0;
    }
  }
  const auto read = [&]<class T>(T number) {
    for (std::size_t at = 0; at + sizeof number <= bytes.size(); at += sizeof number) {
      std::memcpy(&number, bytes.data() + at, sizeof number);
      numbers.push_back(number);
    }
  };
  const std::string_view type = value.state->item(2).item(0).text;
  if (type != "f8" && type != "f4")
    fail<FileError>("an array of {} is not of floats", in_quotes(type));
  type == "f8" ? read(0.0) : read(0.0F);
  return numbers;
}

}  // namespace molweave::detail
