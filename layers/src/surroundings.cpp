#include "surroundings.h"

#include <xxhash.h>

#include <array>

namespace molweave::detail {
namespace {

// A sum of keys names a multiset of them, in any order, and lets one be taken out again.
ContentKey operator+(ContentKey a, ContentKey b) { return {a.low + b.low, a.high + b.high}; }
ContentKey operator-(ContentKey a, ContentKey b) { return {a.low - b.low, a.high - b.high}; }

template <class T, std::size_t kSize>
ContentKey key_of(std::span<const T, kSize> content) {
  const XXH128_hash_t hash = XXH3_128bits(content.data(), content.size_bytes());
  return {hash.low64, hash.high64};
}

[[gnu::flatten]] ContentKey key_of_pair(ContentKey first, ContentKey second) {
  const std::array pair = {first, second};
  return key_of(std::span(pair));
}

std::vector<ContentKey> keys_of_rows(const Tensor& table) {
  const Index width = table.dim(1);
  std::vector<ContentKey> keys(table.dim(0));
  for (Index row = 0; row < std::ssize(keys); ++row) {
    keys[row] = key_of(table.values<float>().subspan(row * width, width));
  }
  return keys;
}

}  // namespace

Surroundings name_surroundings(const GraphBatch& graph, Index depth, Flow flow) {
  const std::vector<ContentKey> atom_types = keys_of_rows(graph.atom_table());
  const std::vector<ContentKey> bond_types = keys_of_rows(graph.bond_table());
  const std::span<const Id> atom_type = graph.atom_type().ids();
  const std::span<const Id> edge_type = graph.edge_type().ids();
  const std::span<const Id> source = graph.edge_source().ids();
  const std::span<const Id> target = graph.edge_target().ids();
  const std::size_t atoms = atom_type.size();
  const std::size_t edges = source.size();

  Surroundings names{.atom_kinds = std::vector<ContentKey>(atoms),
                     .edge_kinds = std::vector<ContentKey>(edges),
                     .atom_states = std::vector<ContentKey>(atoms)};
  for (std::size_t atom = 0; atom < atoms; ++atom)
    names.atom_kinds[atom] = atom_types[atom_type[atom]];
  for (std::size_t edge = 0; edge < edges; ++edge) {
    names.edge_kinds[edge] =
        key_of_pair(names.atom_kinds[source[edge]], bond_types[edge_type[edge]]);
  }

  names.edge_states.reserve(depth);
  names.edge_states.push_back(names.edge_kinds);
  std::vector<ContentKey> received(atoms);
  for (Index step = 1;; ++step) {
    const std::vector<ContentKey>& before = names.edge_states.back();
    const bool mixed = flow.undirected && step < depth;  // Atoms hear each edge as it is.
    const auto sent = [&](std::size_t edge) {
      return mixed ? before[edge] + before[edge ^ 1] : before[edge];
    };
    // Counting the step in keeps an edge with nothing behind it from having one key at all steps.
    std::ranges::fill(received, ContentKey{.low = static_cast<std::uint64_t>(step)});
    for (std::size_t edge = 0; edge < edges; ++edge) {
      received[target[edge]] = received[target[edge]] + sent(edge);
    }
    if (step >= depth) break;
    std::vector<ContentKey>& states = names.edge_states.emplace_back(edges);
    for (std::size_t edge = 0; edge < edges; ++edge) {
      states[edge] =
          key_of_pair(names.edge_kinds[edge],
                      received[source[edge]] - (flow.with_reverse ? ContentKey() : sent(edge ^ 1)));
    }
  }
  for (std::size_t atom = 0; atom < atoms; ++atom) {
    names.atom_states[atom] = key_of_pair(names.atom_kinds[atom], received[atom]);
  }
  return names;
}

std::vector<std::vector<ContentKey>> name_neighbourhoods(const GraphBatch& graph, Index depth) {
  const std::vector<ContentKey> atom_types = keys_of_rows(graph.atom_table());
  const std::span<const Id> atom_type = graph.atom_type().ids();
  const std::span<const Id> source = graph.edge_source().ids();
  const std::span<const Id> target = graph.edge_target().ids();
  std::vector<std::vector<ContentKey>> names(depth + 1, std::vector<ContentKey>(atom_type.size()));
  for (Index step = 0; step <= depth; ++step) {
    std::vector<ContentKey>& keys = names[step];
    for (std::size_t edge = 0; edge < source.size(); ++edge) {
      const ContentKey sent = step == 0 ? ContentKey{.low = 1} : names[step - 1][source[edge]];
      keys[target[edge]] = keys[target[edge]] + sent;
    }
    for (std::size_t atom = 0; atom < keys.size(); ++atom) {
      keys[atom] =
          key_of_pair(step == 0 ? atom_types[atom_type[atom]] : names[step - 1][atom], keys[atom]);
    }
  }
  return names;
}

}  // namespace molweave::detail
