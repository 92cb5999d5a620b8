// A learned vector for each id, and what is done with such vectors.
#pragma once

#include "molweave/layers/parameters.h"

namespace molweave {

struct EmbeddingOptions {
  Index count = 0;
  Index width = 0;
  Initializer initializer = uniform(-1, 1);
};

/// Rows of the parameter "table". Its gradient is row-sparse, so with Tape::sparse_gradients() a
/// step costs only the rows that it read. An id outside the table throws RangeError.
class Embedding {
 public:
  Embedding(const Scope& scope, const EmbeddingOptions& options);

  /// Integer ids of any shape -> [their shape..., width].
  Tensor operator()(const Context& context, const Tensor& ids) const;
  /// -> [ids.size(), width].
  Tensor operator()(const Context& context, const Segments& ids) const;
  /// [count, width].
  const Tensor& table(const Context& context) const { return context[table_]; }

 private:
  ParameterId table_;
};

/// The continuous bag of words (Mikolov et al., 2013): the sum of the rows of `table` that each run
/// of `window` ids names. A shorter last run is a bag too. -> [bags, width].
/// Throws InvalidArgument for a window below 1.
Tensor cbow_pool(const Tensor& table, const Tensor& ids, Index window);

/// Each row of a matrix over its length. A zero row stays zero.
Tensor normalize_rows(const Tensor& x);

/// The cosine of the angle between each row of `a` and each row of `b`: [m, n]. A zero row gives 0.
Tensor cosine_similarity(const Tensor& a, const Tensor& b);

}  // namespace molweave
