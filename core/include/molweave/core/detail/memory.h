// Aligned storage from a capped pool.
#pragma once

#include <cstddef>
#include <memory>

namespace molweave::detail {

/// Uninitialized and aligned to 64 bytes. Large blocks are reused, because first touching fresh
/// pages costs more than most ops do.
std::shared_ptr<void> allocate(std::size_t bytes);

/// Zeros that take up memory only once they are touched, for large tables that fill slowly.
std::shared_ptr<void> map_zeros(std::size_t bytes);

}  // namespace molweave::detail
