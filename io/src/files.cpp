#include "molweave/io/detail/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "gzip_reader.h"
#include "molweave/core/detail/fail.h"

namespace molweave::detail {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  std::string bytes;
  std::array<char, 64 << 10> chunk{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) {
    fail<FileError>("{}: cannot read: {}", path.string(), std::generic_category().message(errno));
  }
  return bytes;
}

std::string read_unzipped(const fs::path& path) {
  GzipReader file(path);
  std::string bytes;
  while (file.read_into(bytes)) {
  }
  return bytes;
}

void check_distinct(const fs::path& output, const fs::path& input) {
  std::error_code absent;
  if (fs::is_regular_file(output, absent) &&
      fs::equivalent(output, input == "-" ? "/dev/stdin" : input, absent)) {
    fail<FileError>("{}: refusing to write over an input; choose another output", output.string());
  }
}

OutputFile::OutputFile(const fs::path& path, Compression compression)
    : name_(path == "-" ? "standard output" : path.string()) {
  std::error_code absent;
  if (path == "-") {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (path.empty() || (fs::exists(path, absent) && !fs::is_regular_file(path, absent))) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    open_beside(path);
  }
  if (descriptor_ < 0) fail_with_errno();
  if (compression == Compression::kIfNamedGz && path.extension() == ".gz") {
    compressor_ = gzdopen(dup(descriptor_), "wb1");
    if (compressor_ == nullptr) throw std::bad_alloc();
  }
}

// A link is followed, so that it stays a link; an earlier file's permissions are kept.
void OutputFile::open_beside(const fs::path& path) {
  std::error_code unresolved;
  destination_ = fs::weakly_canonical(path, unresolved);
  if (unresolved) destination_ = path;
  struct stat earlier {};
  const bool replacing = stat(destination_.c_str(), &earlier) == 0;
  if (replacing && access(destination_.c_str(), W_OK) != 0) return;
#ifdef O_TMPFILE
  // A file without a name leaves nothing behind if the process is killed. /proc gives it one later.
  if (access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = open(fs::absolute(destination_).parent_path().c_str(),
                       O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  }
#endif
  if (descriptor_ < 0) {
    claim_temporary_name([&](const char* name) {
      return descriptor_ = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    });
  }
  if (replacing) fchmod(descriptor_, earlier.st_mode & 0777);
}

void OutputFile::claim_temporary_name(const std::function<int(const char*)>& create) {
  for (int attempt = 0;; ++attempt) {
    const std::string name =
        fmt::format("{}.partial-{}-{}", destination_.string(), getpid(), attempt);
    if (create(name.c_str()) >= 0) return void(temporary_ = name);
    if (errno != EEXIST) fail_with_errno();
  }
}

OutputFile::~OutputFile() {
  if (compressor_ != nullptr) gzclose(compressor_);
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::fail_with_errno() const {
  fail<FileError>("{}: cannot write: {}", name_, std::generic_category().message(errno));
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count =
        compressor_ != nullptr
            ? static_cast<ssize_t>(gzfwrite(bytes.data(), 1, bytes.size(), compressor_))
            : ::write(descriptor_, bytes.data(), bytes.size());
    if (count > 0) {
      bytes.remove_prefix(count);
    } else if (compressor_ != nullptr || errno != EINTR) {
      fail_with_errno();
    }
  }
}

void OutputFile::commit() {
  if (compressor_ != nullptr && gzclose(std::exchange(compressor_, nullptr)) != Z_OK) {
    fail_with_errno();
  }
  if (destination_.empty()) return;
  if (fsync(descriptor_) != 0) fail_with_errno();
  if (temporary_.empty()) {
    const std::string own = fmt::format("/proc/self/fd/{}", descriptor_);
    claim_temporary_name([&](const char* name) {
      return linkat(AT_FDCWD, own.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
    });
  }
  if (std::rename(temporary_.c_str(), destination_.c_str()) != 0) fail_with_errno();
  temporary_.clear();
}

namespace {

void check_temporary(bool succeeded) {
  if (succeeded) return;
  fail<FileError>("cannot use a temporary file: {}; TMPDIR chooses their folder",
                  std::generic_category().message(errno));
}

}  // namespace

TemporaryFile::TemporaryFile() {
  std::error_code absent;
  const fs::path folder = fs::temp_directory_path(absent);
  check_temporary(!absent);
  std::string name = (folder / "molweave-XXXXXX").string();
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  check_temporary(descriptor >= 0 && unlink(name.c_str()) == 0);
  file_.reset(fdopen(descriptor, "w+b"));
  check_temporary(file_ != nullptr);
}

void TemporaryFile::append(std::span<const std::byte> bytes) {
  check_temporary(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) == 1);
}

void TemporaryFile::overwrite(Index offset, std::span<const std::byte> bytes) {
  check_temporary(std::fflush(file_.get()) == 0 &&
                  pwrite(fileno(file_.get()), bytes.data(), bytes.size(), offset) ==
                      std::ssize(bytes));
}

void TemporaryFile::read(Index offset, std::span<std::byte> bytes) const {
  check_temporary(std::fflush(file_.get()) == 0 &&
                  pread(fileno(file_.get()), bytes.data(), bytes.size(), offset) ==
                      std::ssize(bytes));
}

std::FILE* TemporaryFile::release() {
  check_temporary(std::fseek(file_.get(), 0, SEEK_SET) == 0);
  return file_.release();
}

}  // namespace molweave::detail
