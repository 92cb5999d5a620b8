#include <array>
#include <bit>

#include "model_access.h"
#include "molweave/core/detail/fail.h"
#include "molweave/models/recipe.h"

namespace molweave::detail {
namespace {

// Ordinary chemistry, on which the supported versions of RDKit agree: aromatic rings, charges,
// sulfur and phosphorus groups, and each kind of stereochemistry.
constexpr std::array<std::string_view, 4> kReferenceMolecules = {
    "CC(=O)Nc1ccc(cc1)S(=O)(=O)N", "C/C=C/[C@H]([NH3+])C(=O)[O-]",
    "O=[N+]([O-])c1c[nH]c(=O)n1CP(=O)(O)O", "N#C[C@H]1CC[C@@H](Br)CC1"};

// In the order of the enumerators.
constexpr std::array kAtomNames = {"chemprop_v2", "chemprop_v2", "chemprop_v1", "chemprop_organic",
                                   "chemprop_rigr"};
constexpr std::array kHydrogenNames = {"implicit", "kept", "explicit"};

}  // namespace

std::map<std::string, std::string> feature_choices(Representation representation,
                                                   const Preparation& preparation) {
  std::map<std::string, std::string> choices = {
      {"atoms", "elements"}, {"conformers", "etkdg_v3"}, {"hydrogens", "explicit"}};
  const Preparation graph = representation == Representation::kBonds ? preparation : Preparation();
  if (representation != Representation::kGeometry) {
    choices = {{"atoms", kAtomNames.at(static_cast<std::size_t>(graph.features))},
               {"bonds", graph.features == FeatureSet::kRigr ? "chemprop_rigr" : "chemprop_v2"},
               {"chirality", graph.features == FeatureSet::kDefault ? "cip" : "chiral_tag"},
               {"hydrogens", kHydrogenNames.at(static_cast<std::size_t>(graph.hydrogens))},
               {"stereo_perception", graph.ignore_stereo ? "none" : "legacy"}};
  }
  if (representation == Representation::kPairs) choices["pairs"] = "weave_v1";
  if (preparation.standardize) choices["standardize"] = "largest_fragment_neutralized";
  return choices;
}

Preparation preparation_of(const ModelData& model) {
  const Architecture& stored = model.architecture;
  for (std::size_t features = 0; features < kAtomNames.size(); ++features) {
    for (std::size_t rest = 0; rest < 4 * kHydrogenNames.size(); ++rest) {
      const Preparation candidate{(rest & 1) != 0, static_cast<FeatureSet>(features),
                                  static_cast<Hydrogens>(rest / 4), (rest & 2) != 0};
      if (feature_choices(representation_of(stored.options.model), candidate) !=
          model.featurization.choices)
        continue;
      const Architecture ours = architecture_for(stored.options, {}, candidate.features);
      if (stored.atom_features == ours.atom_features &&
          stored.bond_features == ours.bond_features &&
          stored.pair_features == ours.pair_features) {
        return candidate;
      }
    }
  }
  throw FileError("the model needs features that this version lacks: upgrade molweave");
}

std::string feature_digest(std::string_view smiles) {
  const ParsedMolecule parsed = parse_molecule(smiles);
  const GraphBatch graph = make_batch({&parsed.molecule, 1});
  RandomKey digest;
  for (const Tensor& features : {graph.atom_features(), graph.edge_features()}) {
    for (const float x : features.values<float>()) digest = digest.derive(std::bit_cast<Id>(x));
  }
  return fmt::format("{:016x}", digest.bits(0));
}

Featurization current_featurization(Representation representation, const Preparation& preparation) {
  Featurization record{.choices = feature_choices(representation, preparation),
                       .rdkit_version = std::string(rdkit_version())};
  if (representation == Representation::kGeometry) return record;
  for (const std::string_view smiles : kReferenceMolecules)
    record.reference_molecules.emplace(smiles, feature_digest(smiles));
  return record;
}

Architecture architecture_for(const NetworkOptions& network, std::vector<Target> targets,
                              FeatureSet features) {
  switch (representation_of(network.model)) {
    case Representation::kBonds:
      return {atom_feature_count(features), bond_feature_count(features), network,
              std::move(targets)};
    case Representation::kPairs:
      return {kPairedAtomFeatures, 0, network, std::move(targets), kPairFeatures};
    case Representation::kGeometry: break;
  }
  return {0, 0, network, std::move(targets)};
}

BatchOptions batch_options(const NetworkOptions& network, FeatureSet features) {
  return {representation_of(network.model), network.max_pair_distance, features};
}

Index RowData::atom_count(const Architecture& architecture, Index row) const {
  const Index components = architecture.options.components;
  Index atoms = 0;
  for (const Molecule& molecule : molecules.subspan(row * components, components))
    atoms += std::ssize(molecule.atoms);
  return atoms;
}

Inputs RowData::inputs(const Architecture& architecture, const BatchOptions& batching,
                       std::span<const Index> rows) const {
  const Index components = architecture.options.components;
  Inputs inputs;
  std::vector<Index> picks(rows.size());
  for (Index component = 0; component < components; ++component) {
    std::ranges::transform(rows, picks.begin(),
                           [&](Index row) { return row * components + component; });
    inputs.graphs.push_back(make_batch(molecules, picks, batching));
  }
  const Index width = std::ssize(architecture.descriptors);
  if (width == 0) return inputs;
  std::vector<float> scaled;
  for (const Index row : rows) {
    for (Index place = row * width; const Descriptor& descriptor : architecture.descriptors) {
      scaled.push_back(
          static_cast<float>((descriptors[place++] - descriptor.mean) / descriptor.scale));
    }
  }
  inputs.descriptors = tensor<float>(scaled, {std::ssize(rows), width});
  return inputs;
}

}  // namespace molweave::detail
