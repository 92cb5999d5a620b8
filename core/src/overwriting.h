// The gradient of writes that may overwrite each other.
#pragma once

#include <span>

#include "molweave/core/segments.h"
#include "molweave/core/tensor.h"

namespace molweave::detail {

/// The rows of `grad` that `writes` went to, with zeros for a write that a later one replaced.
/// `replaced` marks the rows that even later writes went to, and gains those of `writes`.
Tensor gradient_of_last_writes(const Tensor& grad, const Segments& writes,
                               std::span<bool> replaced);

}  // namespace molweave::detail
