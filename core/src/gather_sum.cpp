#include "checks.h"
#include "masks.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/tape.h"
#include "row_ops.h"
#include "tensor_access.h"

namespace molweave {
namespace {

constexpr std::string_view kGatherSum = "gather_sum";

Shape checked_result_shape(const std::vector<GatherTerm>& terms) {
  if (terms.empty()) detail::fail<InvalidArgument>("gather_sum: there are no terms");
  Shape shape;
  for (const auto& [table, links] : terms) {
    detail::check_numeric(kGatherSum, table);
    detail::check_same_dtype(kGatherSum, terms.front().table, table);
    detail::check_rows(kGatherSum, "a table", table, links.source.count());
    if (links.source.size() != links.target.size()) {
      detail::fail<ShapeError>("gather_sum: links have {} sources and {} targets",
                               links.source.size(), links.target.size());
    }
    const Shape result = detail::with_rows(table, links.target.count());
    if (!shape.empty() && result != shape) {
      detail::fail<ShapeError>("gather_sum: one term gives shape {} and another {}",
                               to_string(shape), to_string(result));
    }
    shape = result;
  }
  return shape;
}

// The links' sources in the order of their targets. Empty if they are in that order already.
std::vector<Id> sources_by_target(const Links& links) {
  const std::span<const Id> source = links.source.ids();
  const std::span<const Id> order = links.target.order();
  std::vector<Id> rows(order.size());
  std::ranges::transform(order, rows.begin(), [&](Id link) { return source[link]; });
  return rows;
}

}  // namespace

Tensor gather_sum(const std::vector<GatherTerm>& terms, Activation activation) {
  Shape shape = checked_result_shape(terms);
  Tensor sums = detail::allocate_result(kGatherSum, std::move(shape), terms.front().table.dtype());
  std::vector<Tensor> tables(terms.size());
  std::vector<Links> reversed;
  std::vector<std::vector<Id>> reordered(terms.size());
  std::vector<detail::RowSource> sources(terms.size());
  reversed.reserve(terms.size());
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const auto& [table, links] = terms[i];
    tables[i] = table;
    reversed.push_back({links.target, links.source});
    reordered[i] = sources_by_target(links);
    sources[i] = {.table = detail::bytes_of(table),
                  .rows = reordered[i].empty() ? links.source.ids().data() : reordered[i].data(),
                  .offsets = links.target.offsets().data()};
  }
  detail::reduce_rows(detail::Reduction::kSum, sources, activation, sums);
  detail::finish_activation(activation, sums);
  return record(std::move(sums), tables,
                [reversed = std::move(reversed), activation](
                    const Tensor& grad, const Tensor& result, InputGrads& inputs) {
                  const Tensor before = detail::undo_activation(activation, grad, result);
                  for (Index i = 0; i < std::ssize(reversed); ++i) {
                    if (inputs.wants(i)) inputs.add(i, gather_sum({{before, reversed[i]}}));
                  }
                });
}

}  // namespace molweave
