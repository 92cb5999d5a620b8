// A sum of products joins three matrices link by link. Its gradient with respect to one factor is
// the same op with that factor and the result changing places.
#include "checks.h"
#include "kernels/kernels.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/tape.h"
#include "tensor_access.h"

namespace molweave {
namespace {

// Of a, b and the result, at most one is narrower than the others.
Tensor contract(std::string_view op, const Factor& a, const Factor& b, const Segments& target,
                Index width) {
  if (a.table.dim(1) < b.table.dim(1)) return contract(op, b, a, target, width);
  Tensor result = detail::allocate_result(op, {target.count(), width}, a.table.dtype());
  const detail::RowProducts job{.a = detail::bytes_of(a.table),
                                .a_rows = a.rows.ids().data(),
                                .a_width = a.table.dim(1),
                                .b = detail::bytes_of(b.table),
                                .b_rows = b.rows.ids().data(),
                                .b_width = b.table.dim(1),
                                .order = target.is_sorted() ? nullptr : target.order().data(),
                                .offsets = target.offsets().data(),
                                .out = detail::mutable_bytes_of(result),
                                .out_width = width};
  const auto kernel = detail::kernels_for(result.dtype()).sum_products;
  const Index links_each = 1 + target.size() / (target.count() + 1);
  detail::parallel_for(target.count(), detail::grain_for(links_each * job.a_width),
                       [&](Index begin, Index end) { kernel(job, begin, end); });
  return record(std::move(result), {a.table, b.table}, [=](const Tensor& grad, InputGrads& inputs) {
    if (inputs.wants(0)) inputs.add(0, contract(op, {grad, target}, b, a.rows, a.table.dim(1)));
    if (inputs.wants(1)) inputs.add(1, contract(op, a, {grad, target}, b.rows, b.table.dim(1)));
  });
}

void check_factors(std::string_view op, const Factor& a, const Factor& b, const Segments& target) {
  detail::check_float(op, a.table);
  detail::check_same_dtype(op, a.table, b.table);
  for (const Factor* factor : {&a, &b}) {
    detail::check_rank(op, "a table", factor->table, 2);
    detail::check_rows(op, "a table", factor->table, factor->rows.count());
    if (factor->rows.size() != target.size()) {
      detail::fail<ShapeError>("{}: a factor has {} links and the target {}", op,
                               factor->rows.size(), target.size());
    }
  }
}

void check_groups(std::string_view op, Index columns, Index groups) {
  if (groups < 1 || groups > columns || columns % groups != 0) {
    detail::fail<ShapeError>("{}: {} columns do not divide into {} groups", op, columns, groups);
  }
}

}  // namespace

Tensor gather_product_sum(const Factor& a, const Factor& b, const Segments& target) {
  constexpr std::string_view kOp = "gather_product_sum";
  check_factors(kOp, a, b, target);
  check_groups(kOp, a.table.dim(1), b.table.dim(1));
  return contract(kOp, a, b, target, a.table.dim(1));
}

Tensor gather_dot_sum(const Factor& a, const Factor& b, const Segments& target, Index groups) {
  constexpr std::string_view kOp = "gather_dot_sum";
  check_factors(kOp, a, b, target);
  detail::check_shape(kOp, "the second table", b.table, {b.table.dim(0), a.table.dim(1)});
  check_groups(kOp, a.table.dim(1), groups);
  return contract(kOp, a, b, target, groups);
}

}  // namespace molweave
