// Divides molecules into training, validation and test sets.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "molweave/chem/parse.h"
#include "molweave/core/random.h"

namespace molweave {

enum class SplitMethod : std::uint8_t {
  /// At random, but all spellings of one molecule together.
  kRandom,
  /// Molecules with one Bemis-Murcko scaffold together, whatever their stereochemistry. A molecule
  /// without rings has no scaffold, and is grouped only with its own stereoisomers.
  kScaffold,
};

struct SplitOptions {
  SplitMethod method = SplitMethod::kRandom;
  double validation = 0.1;  ///< Shares of the molecules; training gets the rest.
  double test = 0.1;
};

/// Positions in the list that was split, in rising order.
struct Split {
  std::vector<Index> train;
  std::vector<Index> validation;
  std::vector<Index> test;
};

/// Groups are never divided, so a share may fall short; one that would fill more than half of a
/// held-out set goes to training. A molecule's set does not depend on the order of the list.
/// Throws InvalidArgument for a SMILES that does not parse, or shares that leave no training set.
Split split_molecules(std::span<const std::string_view> smiles, const SplitOptions& options,
                      RandomKey key, const MoleculeLimits& limits = {});

namespace detail {
/// The same for items that stay together if their names are equal.
Split split_groups(std::span<const std::string_view> names, const SplitOptions& options,
                   RandomKey key);
}  // namespace detail

}  // namespace molweave
