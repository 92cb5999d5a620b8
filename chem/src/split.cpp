#include "molweave/chem/split.h"

#include <GraphMol/ChemTransforms/ChemTransforms.h>
#include <GraphMol/MolOps.h>
#include <GraphMol/SmilesParse/SmilesWrite.h>

#include <cmath>
#include <map>

#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/parallel.h"
#include "rdkit_molecule.h"

namespace molweave {
namespace {

using detail::fail;

// A text that is the same for all molecules that must stay together.
std::string group_of(RDKit::RWMol& molecule, SplitMethod method) {
  if (method == SplitMethod::kRandom) return RDKit::MolToSmiles(molecule);
  // Stereocentres keep their hydrogens explicit, which would show in the scaffold's text.
  RDKit::MolOps::removeStereochemistry(molecule);
  std::unique_ptr<RDKit::ROMol> scaffold;
  if (molecule.getRingInfo()->numRings() > 0) scaffold.reset(RDKit::MurckoDecompose(molecule));
  RDKit::ROMol& kept = scaffold ? *scaffold : molecule;
  kept.clearComputedProps();
  kept.updatePropertyCache(/*strict=*/false);
  RDKit::MolOps::fastFindRings(kept);
  return RDKit::MolToSmiles(kept, /*doIsomericSmiles=*/false);
}

}  // namespace

Split split_molecules(std::span<const std::string_view> smiles, const SplitOptions& options,
                      RandomKey key, const MoleculeLimits& limits) {
  std::vector<std::string> names(smiles.size());
  detail::parallel_tasks(std::ssize(smiles), [&](Index i) {
    try {
      detail::with_rdkit([&] {
        names[i] = group_of(*detail::parse_with_rdkit(smiles[i], limits), options.method);
      });
    } catch (const InvalidArgument& error) {
      fail<InvalidArgument>("split_molecules: smiles[{}] = \"{:.80}\": {}", i, smiles[i],
                            error.what());
    }
  });
  return detail::split_groups(std::vector<std::string_view>(names.begin(), names.end()), options,
                              key);
}

Split detail::split_groups(std::span<const std::string_view> names, const SplitOptions& options,
                           RandomKey key) {
  if (!(options.validation >= 0 && options.test >= 0 && options.validation + options.test < 1)) {
    fail<InvalidArgument>(
        "cannot hold out {} for validation and {} for the test: training needs a share",
        options.validation, options.test);
  }
  // In an order that depends on the key and the names alone.
  std::map<std::pair<std::uint64_t, std::string_view>, std::vector<Index>> groups;
  for (Index i = 0; i < std::ssize(names); ++i)
    groups[{key.derive(names[i]).bits(0), names[i]}].push_back(i);

  Split split;
  const auto fits = [&](const std::vector<Index>& group, const std::vector<Index>& set,
                        double share) {
    const auto room =
        static_cast<std::size_t>(std::round(share * static_cast<double>(names.size())));
    return set.size() + group.size() <= room && (group.size() == 1 || group.size() <= room / 2);
  };
  for (const auto& [name, group] : groups) {
    std::vector<Index>& set = fits(group, split.test, options.test)               ? split.test
                              : fits(group, split.validation, options.validation) ? split.validation
                                                                                  : split.train;
    set.insert(set.end(), group.begin(), group.end());
  }
  for (std::vector<Index>* set : {&split.train, &split.validation, &split.test})
    std::ranges::sort(*set);
  return split;
}

}  // namespace molweave
