#include "molweave/core/atom_pairs.h"

#include <functional>

#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/numbering.h"
#include "molweave/core/shaping.h"

namespace molweave {

using detail::fail;

AtomPairs::AtomPairs(std::span<const Id> atom_to_pair, Index atom_count) {
  if (atom_to_pair.size() % 2 != 0) {
    fail<ShapeError>("AtomPairs: {} atoms do not make whole pairs", atom_to_pair.size());
  }
  const Index count = std::ssize(atom_to_pair) / 2;
  const auto side = [&](Index which) {
    std::vector<Id> atoms(count);
    for (Index pair = 0; pair < count; ++pair) atoms[pair] = atom_to_pair[2 * pair + which];
    return Segments::unsorted(std::move(atoms), atom_count);
  };
  first_ = side(0);
  second_ = side(1);

  const std::span<const Id> a = first_.ids();
  const std::span<const Id> b = second_.ids();
  detail::Numbering<Index, std::identity> numbers(count);
  for (Index pair = 0; pair < count; ++pair) {
    if (numbers.number(a[pair] * atom_count + b[pair]) != pair) {
      fail<InvalidArgument>("AtomPairs: ({}, {}) is there twice", a[pair], b[pair]);
    }
  }
  std::vector<Id> mirrors(count);
  std::vector<Id> firsts(a.begin(), a.end());
  std::vector<Id> seconds(b.begin(), b.end());
  for (Index pair = 0; pair < count; ++pair) {
    mirrors[pair] = numbers.number(b[pair] * atom_count + a[pair]);
    if (mirrors[pair] < count) continue;
    firsts.push_back(b[pair]);
    seconds.push_back(a[pair]);
  }
  mirror_ = Segments::unsorted(std::move(mirrors), std::ssize(firsts));
  both_ways_ = {Segments::unsorted(std::move(firsts), atom_count),
                Segments::unsorted(std::move(seconds), atom_count)};
}

Tensor AtomPairs::atom_to_pair() const {
  return concat({view(first_.ids(), {size(), 1}), view(second_.ids(), {size(), 1})}, 1);
}

}  // namespace molweave
