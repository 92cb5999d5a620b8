#include "molweave/layers/embedding.h"

#include "molweave/core/detail/fail.h"
#include "molweave/core/gather_scatter.h"
#include "molweave/core/matmul.h"
#include "molweave/core/reduce.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/shaping.h"

namespace molweave {

Tensor normalize_rows(const Tensor& x) {
  constexpr double kTiny = 1e-30;  // Keeps a zero row, and its gradient, finite.
  if (x.rank() != 2) {
    detail::fail<ShapeError>("normalize_rows: shape {} is not a matrix", to_string(x.shape()));
  }
  return x / reshape(sqrt(sum(x * x, 1) + kTiny), {x.dim(0), 1});
}

Embedding::Embedding(const Scope& scope, const EmbeddingOptions& options)
    : table_(scope.parameter("table", {options.count, options.width}, options.initializer)) {}

Tensor Embedding::operator()(const Context& context, const Tensor& ids) const {
  return gather(table(context), ids);
}

Tensor Embedding::operator()(const Context& context, const Segments& ids) const {
  return gather(table(context), ids);
}

Tensor cbow_pool(const Tensor& table, const Tensor& ids, Index window) {
  if (window < 1)
    detail::fail<InvalidArgument>("cbow_pool: the window is {}; expected at least 1", window);
  std::vector<Id> bags(ids.size());
  for (Index i = 0; i < ids.size(); ++i) bags[i] = static_cast<Id>(i / window);
  const Index count = bags.empty() ? 0 : bags.back() + 1;
  return segment_sum(gather(table, reshape(ids, {ids.size()})),
                     Segments::sorted(std::move(bags), count));
}

Tensor cosine_similarity(const Tensor& a, const Tensor& b) {
  return matmul(normalize_rows(a), normalize_rows(b), {.transpose_b = true});
}

}  // namespace molweave
