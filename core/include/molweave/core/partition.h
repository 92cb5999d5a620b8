// Dealing slices out into several tensors, and putting them together again. Both are
// differentiable.
#pragma once

#include <vector>

#include "molweave/core/tensor.h"

namespace molweave {

inline constexpr Index kMaxPartitions = Index{1} << 20;

/// Part k holds, in order, the slices of `data` whose entry in `partitions` is k. The shape of
/// `partitions` begins that of `data`. Throws RangeError for an entry outside [0, count).
std::vector<Tensor> dynamic_partition(const Tensor& data, const Tensor& partitions, Index count);

/// Row indices[k][i...] of the result is data[k][i..., ...]; indices may have any rank, 0 too. The
/// result has the largest index + 1 rows, and zeros in those not named. Of duplicates the last
/// wins, and the others get no gradient. Throws RangeError for a negative index.
Tensor dynamic_stitch(const std::vector<Tensor>& indices, const std::vector<Tensor>& data);

}  // namespace molweave
