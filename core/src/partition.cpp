#include "molweave/core/partition.h"

#include "checks.h"
#include "indices.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/core/runtime.h"
#include "molweave/core/shaping.h"
#include "molweave/core/tape.h"
#include "overwriting.h"
#include "row_ops.h"
#include "tensor_access.h"

namespace molweave {
namespace {

using detail::fail;

// A counting sort of the rows themselves. Each thread counts a run of them, which tells it where
// in each part its rows go.
std::vector<Tensor> deal(const Tensor& rows, const Segments& parts) {
  const std::span<const Id> ids = parts.ids();
  const Index count = parts.count();
  const Index width = detail::row_size(rows);
  const Index runs =
      std::clamp<Index>(parts.size() / (detail::grain_for(width) + count), 1, thread_count());
  const auto start_of = [&](Index run) { return parts.size() * run / runs; };
  std::vector<std::vector<Id>> sizes(runs);
  detail::parallel_for(runs, 1, [&](Index begin, Index end) {
    for (Index run = begin; run < end; ++run) {
      std::vector<Id> own(count + 16);  // The spare line keeps threads' counters apart.
      for (const Id id : ids.subspan(start_of(run), start_of(run + 1) - start_of(run))) ++own[id];
      sizes[run] = std::move(own);
    }
  });

  const Index row_bytes = width * detail::element_bytes(rows.dtype());
  std::vector<Tensor> results(count);
  std::vector<std::vector<std::byte*>> cursors(runs, std::vector<std::byte*>(count + 8));
  for (Index part = 0; part < count; ++part) {
    Index total = 0;
    for (const std::vector<Id>& own : sizes) total += own[part];
    results[part] = Tensor::uninitialized(detail::with_rows(rows, total), rows.dtype());
    std::byte* next = detail::mutable_bytes_of(results[part]);
    for (Index run = 0; run < runs; ++run) {
      cursors[run][part] = std::exchange(next, next + sizes[run][part] * row_bytes);
    }
  }
  const auto kernel = detail::kernels_for(rows.dtype()).deal_rows;
  detail::parallel_for(runs, 1, [&](Index begin, Index end) {
    for (Index run = begin; run < end; ++run) {
      kernel({detail::bytes_of(rows), ids, width, cursors[run].data()}, start_of(run),
             start_of(run + 1));
    }
  });
  return results;
}

Segments rows_of_part(const Segments& parts, Index part) {
  std::vector<Id> rows;
  for (Id i = parts.offsets()[part]; i < parts.offsets()[part + 1]; ++i) {
    rows.push_back(parts.is_sorted() ? i : parts.order()[i]);
  }
  return Segments::sorted(std::move(rows), parts.size());
}

// Finding those rows is cheaper than clearing all of them only if rows are long.
void clear_unwritten_rows(Tensor& result, const std::vector<Segments>& writes) {
  const Index row_bytes = detail::row_size(result) * detail::element_bytes(result.dtype());
  if (row_bytes < 256) {
    return detail::visit_dtype(result.dtype(), [&](auto zero) { detail::fill(result, zero); });
  }
  std::vector<char> written(result.dim(0));
  for (const Segments& piece : writes) {
    for (const Id row : piece.ids()) written[row] = 1;
  }
  std::byte* out = detail::mutable_bytes_of(result);
  for (Index row = 0; row < std::ssize(written); ++row) {
    if (written[row] == 0) std::fill_n(out + row * row_bytes, row_bytes, std::byte{0});
  }
}

}  // namespace

std::vector<Tensor> dynamic_partition(const Tensor& data, const Tensor& partitions, Index count) {
  constexpr std::string_view kOp = "dynamic_partition";
  detail::check_numeric(kOp, data);
  if (count < 1) fail<InvalidArgument>("{}: count is {}; it must be at least 1", kOp, count);
  if (count > kMaxPartitions)
    fail<LimitError>("{}: count is {}; the limit is {}", kOp, count, kMaxPartitions);
  const Tensor rows = detail::rows_for(kOp, "partitions", partitions, data);
  const Segments parts = detail::RawIndices(kOp, "partitions", partitions).into(count);
  std::vector<Tensor> results = deal(rows, parts);
  for (Index part = 0; part < count; ++part) {
    results[part] = record(std::move(results[part]), {rows},
                           [parts, part](const Tensor& grad, InputGrads& inputs) {
                             inputs.add_rows(0, rows_of_part(parts, part), grad);
                           });
  }
  return results;
}

Tensor dynamic_stitch(const std::vector<Tensor>& indices, const std::vector<Tensor>& data) {
  constexpr std::string_view kOp = "dynamic_stitch";
  if (indices.size() != data.size() || data.empty()) {
    fail<ShapeError>("{}: {} indices and {} data; expected as many of each, and at least one", kOp,
                     indices.size(), data.size());
  }
  std::vector<std::string> names(data.size());
  std::vector<detail::RawIndices> raw;
  std::vector<Tensor> pieces;
  Index count = 0;
  for (std::size_t k = 0; k < data.size(); ++k) {
    names[k] = fmt::format("indices[{}]", k);
    detail::check_numeric(kOp, data[k]);
    detail::check_same_dtype(kOp, data.front(), data[k]);
    pieces.push_back(detail::rows_for(kOp, names[k], indices[k], data[k]));
    detail::check_shape(kOp, fmt::format("data[{}], as rows,", k), pieces[k],
                        detail::with_rows(pieces.front(), indices[k].size()));
    count = std::max(count, raw.emplace_back(kOp, names[k], indices[k]).implied_count());
  }

  Tensor result =
      detail::allocate_result(kOp, detail::with_rows(pieces.front(), count), data.front().dtype());
  std::vector<Segments> writes(raw.size());
  std::ranges::transform(raw, writes.begin(), [&](const auto& each) { return each.into(count); });
  clear_unwritten_rows(result, writes);
  for (std::size_t k = 0; k < data.size(); ++k) {
    detail::scatter_rows(detail::Reduction::kLast, pieces[k], writes[k],
                         detail::mutable_bytes_of(result));
  }
  return record(std::move(result), pieces, [writes, count](const Tensor& grad, InputGrads& inputs) {
    Tensor replaced = zeros({count}, DType::kBool);
    for (Index k = std::ssize(writes) - 1; k >= 0; --k) {
      inputs.add(k,
                 detail::gradient_of_last_writes(grad, writes[k], replaced.mutable_values<bool>()));
    }
  });
}

}  // namespace molweave
