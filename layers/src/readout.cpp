#include "molweave/layers/readout.h"

namespace molweave {
namespace {

Tensor scaled(const Readout& readout, const Tensor& sums, const Segments& molecules) {
  if (readout.pooling == Pooling::kSum) return sums;
  if (readout.pooling == Pooling::kScaledSum) return sums / readout.divisor;
  Shape column(sums.rank(), 1);
  column[0] = molecules.count();
  Tensor sizes = Tensor::uninitialized(column, DType::kI32);
  const std::span<const Id> offsets = molecules.offsets();
  std::transform(offsets.begin() + 1, offsets.end(), offsets.begin(),
                 sizes.mutable_values<Id>().begin(),
                 [](Id end, Id begin) { return std::max(end - begin, 1); });
  return sums / cast(sizes, sums.dtype());
}

}  // namespace

Tensor Readout::operator()(const Tensor& atoms, const Segments& atom_split) const {
  return scaled(*this, segment_sum(atoms, atom_split), atom_split);
}

Tensor Readout::operator()(const Tensor& states, const Links& atoms) const {
  return scaled(*this, gather_sum({{states, atoms}}), atoms.target);
}

}  // namespace molweave
