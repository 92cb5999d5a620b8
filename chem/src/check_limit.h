// The one wording of every size limit on a molecule.
#pragma once

#include "molweave/core/detail/fail.h"
#include "molweave/core/index.h"

namespace molweave::detail {

inline void check_limit(std::string_view what, Index count, Index limit) {
  if (count > limit) fail<LimitError>("{} {}, over the limit of {}", count, what, limit);
}

}  // namespace molweave::detail
