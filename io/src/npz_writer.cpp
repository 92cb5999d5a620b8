#include "molweave/io/detail/npz_writer.h"

#include <zip.h>

#include <array>

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/files.h"

namespace molweave::detail {
namespace {

constexpr long kHeaderBytes = 128;

// Version 1.0 of the .npy format: a magic word, the length of a Python literal, and that literal.
std::string npy_header(const Shape& shape, DType dtype) {
  constexpr std::array<std::string_view, 5> kTypes = {"<f4", "<f8", "<i4", "<i8", "|b1"};
  constexpr std::string_view kOpening("\x93NUMPY\x01\x00\x76\x00", 10);
  std::string extents;
  for (const Index extent : shape) extents += fmt::format("{},", extent);
  std::string header = std::string(kOpening) +
                       fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({})}}",
                                   kTypes.at(static_cast<std::size_t>(dtype)), extents);
  header.resize(kHeaderBytes - 1, ' ');
  return header + '\n';
}

std::span<const std::byte> bytes_in(const Tensor& x) {
  switch (x.dtype()) {
    case DType::kF32: return std::as_bytes(x.values<float>());
    case DType::kF64: return std::as_bytes(x.values<double>());
    case DType::kI32: return std::as_bytes(x.values<Id>());
    case DType::kI64: return std::as_bytes(x.values<Index>());
    case DType::kBool: break;
  }
  return std::as_bytes(x.values<bool>());
}

}  // namespace

NpzWriter::NpzWriter(const std::filesystem::path& path) : path_(path) {
  std::error_code absent;
  if (path == "-" || (exists(path, absent) && !is_regular_file(path, absent))) {
    fail<FileError>("{}: an .npz archive must be written to a regular file", path.string());
  }
  OutputFile{path};  // Fails now, not after the work, if it cannot be written.
}

void NpzWriter::append(const std::string& name, const Tensor& rows) {
  const auto [entry, is_new] = arrays_.try_emplace(name);
  Array& array = entry->second;
  if (is_new) {
    array.shape = rows.shape();
    array.dtype = rows.dtype();
    array.file.append(std::array<std::byte, kHeaderBytes>());
  } else {
    array.shape.front() += rows.dim(0);
  }
  array.file.append(bytes_in(rows));
}

// libzip writes beside the destination, and renames when it has finished.
void NpzWriter::commit() {
  constexpr std::time_t kFixedDate = 1'000'000'000;  // Equal arrays make equal files.
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      zip_open(path_.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
  const auto require = [&](bool succeeded) {
    if (succeeded) return;
    fail<FileError>("{}: cannot write: {}", path_.string(),
                    archive ? zip_strerror(archive.get()) : "cannot open it");
  };
  require(archive != nullptr);
  for (auto& [name, array] : arrays_) {
    const std::string header = npy_header(array.shape, array.dtype);
    array.file.overwrite(0, std::as_bytes(std::span(header)));
    zip_source_t* source = zip_source_filep(archive.get(), array.file.release(), 0, -1);
    require(source != nullptr);
    const zip_int64_t entry = zip_file_add(archive.get(), (name + ".npy").c_str(), source, 0);
    if (entry < 0) zip_source_free(source);
    require(entry >= 0 && zip_set_file_compression(archive.get(), entry, ZIP_CM_DEFLATE, 1) == 0 &&
            zip_file_set_mtime(archive.get(), entry, kFixedDate, 0) == 0);
  }
  require(zip_close(archive.get()) == 0);
  static_cast<void>(archive.release());
}

}  // namespace molweave::detail
