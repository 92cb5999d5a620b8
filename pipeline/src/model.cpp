#include "molweave/pipeline/model.h"

#include <array>
#include <bit>

#include "model_access.h"
#include "molweave/chem/features.h"
#include "molweave/chem/parse.h"
#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/files.h"
#include "molweave/models/recipe.h"

namespace molweave {
namespace {

// Ordinary chemistry, on which the supported versions of RDKit agree: aromatic rings, charges,
// sulfur and phosphorus groups, and each kind of stereochemistry.
constexpr std::array<std::string_view, 4> kReferenceMolecules = {
    "CC(=O)Nc1ccc(cc1)S(=O)(=O)N", "C/C=C/[C@H]([NH3+])C(=O)[O-]",
    "O=[N+]([O-])c1c[nH]c(=O)n1CP(=O)(O)O", "N#C[C@H]1CC[C@@H](Br)CC1"};

std::map<std::string, std::string> feature_choices(Representation representation) {
  if (representation == Representation::kGeometry) {
    return {{"atoms", "elements"}, {"conformers", "etkdg_v3"}, {"hydrogens", "explicit"}};
  }
  std::map<std::string, std::string> choices = {{"atoms", "chemprop_v2"},
                                                {"bonds", "chemprop_v2"},
                                                {"chirality", "cip"},
                                                {"hydrogens", "implicit"},
                                                {"stereo_perception", "legacy"}};
  if (representation == Representation::kPairs) choices["pairs"] = "weave_v1";
  return choices;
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

bool has_our_features(const detail::ModelData& model) {
  const detail::Architecture& stored = model.architecture;
  const detail::Architecture ours = detail::architecture_for(stored.options, {});
  return model.featurization.choices == feature_choices(representation_of(stored.options.model)) &&
         stored.atom_features == ours.atom_features && stored.bond_features == ours.bond_features &&
         stored.pair_features == ours.pair_features;
}

}  // namespace

detail::Featurization detail::current_featurization(Representation representation) {
  Featurization record{.choices = feature_choices(representation),
                       .rdkit_version = std::string(rdkit_version())};
  if (representation == Representation::kGeometry) return record;
  for (const std::string_view smiles : kReferenceMolecules) {
    record.reference_molecules.emplace(smiles, feature_digest(smiles));
  }
  return record;
}

detail::Architecture detail::architecture_for(const NetworkOptions& network,
                                              std::vector<Target> targets) {
  switch (representation_of(network.model)) {
    case Representation::kBonds: return {kAtomFeatures, kBondFeatures, network, std::move(targets)};
    case Representation::kPairs:
      return {kPairedAtomFeatures, 0, network, std::move(targets), kPairFeatures};
    case Representation::kGeometry: break;
  }
  return {0, 0, network, std::move(targets)};
}

BatchOptions detail::batch_options(const NetworkOptions& network) {
  return {representation_of(network.model), network.max_pair_distance};
}

detail::TableNeeds detail::needs_of(const Model& model) {
  const ModelData& data = ModelAccess::data(model);
  return {representation_of(data.architecture.options.model), data.smiles_column};
}

Model Model::load(const std::filesystem::path& path) {
  const std::string bytes = detail::read_file(path);
  try {
    detail::ModelData data = detail::decode_model(bytes);
    if (!has_our_features(data)) {
      throw FileError("the model needs features that this version lacks: upgrade molweave");
    }
    return detail::ModelAccess::wrap(std::move(data));
  } catch (const FileError& error) {
    detail::fail<FileError>("{}: {}", path.string(), error.what());
  }
}

void Model::save(const std::filesystem::path& path) const {
  detail::OutputFile file(path);
  file.write(detail::encode_model(*data_));
  file.commit();
}

const std::vector<Target>& Model::targets() const { return data_->architecture.targets; }

std::string Model::describe() const { return detail::describe_model(*data_); }

std::vector<std::string> Model::warnings() const {
  const detail::Featurization& trained = data_->featurization;
  for (const auto& [smiles, digest] : trained.reference_molecules) {
    if (feature_digest(smiles) == digest) continue;
    return {fmt::format(
        "RDKit {} gives {} other features than RDKit {}, which the model was trained with; "
        "predictions may be less accurate",
        rdkit_version(), smiles, trained.rdkit_version)};
  }
  return {};
}

}  // namespace molweave
