// The order that several sparse ops demand.
#pragma once

#include "molweave/core/sparse.h"

namespace molweave::detail {

/// Throws OrderError unless the entries are in row-major order, without repeats.
void check_row_major(std::string_view op, const SparseTensor& sparse);

}  // namespace molweave::detail
