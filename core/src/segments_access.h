// Makes a Segments of ids that the caller has checked.
#pragma once

#include "molweave/core/segments.h"
#include "molweave/core/tensor.h"

namespace molweave::detail {

struct SegmentsAccess {
  /// Shares `ids`, which is i32 and of any shape.
  static Segments trusted(const Tensor& ids, Id count, bool sorted);
};

}  // namespace molweave::detail
