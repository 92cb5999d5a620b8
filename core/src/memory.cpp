#include "molweave/core/detail/memory.h"

#include <sys/mman.h>

#include <array>
#include <bit>
#include <mutex>
#include <new>
#include <vector>

namespace molweave::detail {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::size_t kSmallestPooled = std::size_t{16} << 10;
constexpr std::size_t kPoolCap = std::size_t{512} << 20;

#ifdef MOLWEAVE_SANITIZED
constexpr bool kPooling = false;  // Reuse and rounding would hide faults from the sanitizers.
#else
constexpr bool kPooling = true;
#endif

// Fewer faults and address translations. Only advice, which the system may ignore.
void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  madvise(block, bytes, MADV_HUGEPAGE);
#endif
}

// Four sizes to each doubling, so that at most a fifth of a block is unused.
class SizeClass {
 public:
  explicit SizeClass(std::size_t bytes)
      : shift_(std::bit_width(bytes - 1) - 3), steps_(((bytes - 1) >> shift_) + 1) {}

  std::size_t bytes() const { return steps_ << shift_; }
  std::size_t number() const { return 4 * shift_ + steps_ - 5; }
  std::align_val_t alignment() const {
    return std::align_val_t{bytes() >= 2 * kHugePage ? kHugePage : kCacheLine};
  }

 private:
  std::size_t shift_;
  std::size_t steps_;  // 5 to 8.
};

class Pool {
 public:
  void* take(SizeClass size) {
    {
      const std::lock_guard lock(mutex_);
      std::vector<void*>& blocks = free_[size.number()];
      if (!blocks.empty()) {
        void* block = blocks.back();
        blocks.pop_back();
        held_ -= size.bytes();
        return block;
      }
    }
    void* block = ::operator new(size.bytes(), size.alignment());
    if (size.alignment() == std::align_val_t{kHugePage}) prefer_huge_pages(block, size.bytes());
    return block;
  }

  void give_back(void* block, SizeClass size) noexcept {
    if (!keep(block, size)) ::operator delete(block, size.alignment());
  }

 private:
  bool keep(void* block, SizeClass size) noexcept {
    const std::lock_guard lock(mutex_);
    if (held_ + size.bytes() > kPoolCap) return false;
    try {
      free_[size.number()].push_back(block);
    } catch (const std::bad_alloc&) {
      return false;
    }
    held_ += size.bytes();
    return true;
  }

  std::mutex mutex_;
  std::array<std::vector<void*>, 256> free_;
  std::size_t held_ = 0;
};

// Never destroyed: a host's static tensors may be released after this file's statics.
Pool& pool() {
  static Pool& instance = *new Pool;
  return instance;
}

}  // namespace

std::shared_ptr<void> allocate(std::size_t bytes) {
  if (!kPooling) {
    return {::operator new (bytes, std::align_val_t{kCacheLine}),
            [](void* block) { ::operator delete (block, std::align_val_t{kCacheLine}); }};
  }
  if (bytes <
      kSmallestPooled) {  // One plain allocation is several times faster than an aligned one.
    std::size_t room = bytes + kCacheLine;
    const auto block = std::make_shared_for_overwrite<std::byte[]>(room);
    void* start = block.get();
    return {block, std::align(kCacheLine, bytes, start, room)};
  }
  const SizeClass size(bytes);
  return {pool().take(size), [size](void* block) { pool().give_back(block, size); }};
}

std::shared_ptr<void> map_zeros(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  prefer_huge_pages(pages, bytes);
  return {pages, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

}  // namespace molweave::detail
