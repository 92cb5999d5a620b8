// Argument checks that many ops share. `op` and `name` go into the message.
#pragma once

#include <string_view>

#include "molweave/core/detail/fail.h"
#include "molweave/core/tensor.h"

namespace molweave::detail {

void check_float(std::string_view op, const Tensor& x);
void check_numeric(std::string_view op, const Tensor& x);
void check_same_dtype(std::string_view op, const Tensor& a, const Tensor& b);
void check_rank(std::string_view op, std::string_view name, const Tensor& x, Index rank);
void check_shape(std::string_view op, std::string_view name, const Tensor& x, const Shape& shape);
void check_rows(std::string_view op, std::string_view name, const Tensor& x, Index rows);

/// `axis` as a number from 0; negative ones count from the last.
Index checked_axis(std::string_view op, const Tensor& x, Index axis);

/// `count`, if ids can number that many rows.
Id checked_count(std::string_view op, std::string_view name, Index count);

}  // namespace molweave::detail
