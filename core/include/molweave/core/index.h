// The integer types of sizes and of row numbers.
#pragma once

#include <cstdint>

namespace molweave {

/// Sizes, counts and positions.
using Index = std::int64_t;

/// A row number inside an index. 32 bits halve the memory traffic of gathers and scatters.
using Id = std::int32_t;

}  // namespace molweave
