#include "molweave/pipeline/model.h"

#include "chemprop/import.h"
#include "model_access.h"
#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/files.h"
#include "molweave/io/detail/torch_file.h"
#include "molweave/models/recipe.h"

namespace molweave {
namespace {

using detail::ModelData;

// With `last` for its last layer, `member` predicts in the scale of `common` what it did in its
// own.
void rescale(Parameters& member, const std::string& last, std::span<const Target> own,
             std::span<const Target> common) {
  std::vector<float> factors;
  std::vector<float> shifts;
  for (std::size_t task = 0; task < own.size(); ++task) {
    factors.insert(factors.end(), own[task].output_count(),
                   static_cast<float>(own[task].scale / common[task].scale));
    shifts.insert(shifts.end(), own[task].output_count(),
                  static_cast<float>((own[task].mean - common[task].mean) / common[task].scale));
  }
  if (std::ranges::count(factors, 1.0F) + std::ranges::count(shifts, 0.0F) ==
      2 * std::ssize(factors))
    return;
  Tensor& weight = member[member.find(last + ".weight").value()];
  Tensor& bias = member[member.find(last + ".bias").value()];
  weight = weight * tensor<float>(factors);
  bias = bias * tensor<float>(factors) + tensor<float>(shifts);
}

// All that the members of an ensemble must have in common.
std::string form_of(const ModelData& model) {
  ModelData form{.architecture = model.architecture,
                 .featurization = {model.featurization.choices}};
  for (Target& target : form.architecture.targets) target.mean = target.scale = 0;
  return describe_model(form);
}

}  // namespace

ModelData detail::load_model_data(const std::filesystem::path& path,
                                  const ChempropOptions& options) {
  const std::string bytes = read_file(path);
  try {
    if (!is_torch_file(bytes)) {
      ModelData data = decode_model(bytes);
      preparation_of(data);
      if (options == ChempropOptions()) return data;
      fail<InvalidArgument>(
          "{} records how it treats hydrogens and stereochemistry; only Chemprop's files need to "
          "be told",
          path.string());
    }
    ChempropOptions settled = options;
    const std::string note = add_config(path, settled);
    ModelData data = import_chemprop(bytes, settled);
    if (!note.empty() && data.training.at("imported_from") != "Chemprop 1")
      data.notes.push_back(note);
    return data;
  } catch (const FileError& error) {
    fail<FileError>("{}: {}", path.string(), error.what());
  }
}

detail::TableNeeds detail::needs_of(const Model& model) {
  const ModelData& data = ModelAccess::data(model);
  TableNeeds needs{representation_of(data.architecture.options.model),
                   data.architecture.options.components, data.smiles_columns};
  needs.descriptors.emplace();
  for (const Descriptor& descriptor : data.architecture.descriptors)
    needs.descriptors->push_back(descriptor.name);
  return needs;
}

Model Model::load(const std::filesystem::path& path, const ChempropOptions& options) {
  ModelData data = detail::load_model_data(path, options);
  if (data.architecture.targets.empty()) {
    detail::fail<FileError>(
        "{}: an encoder without a head predicts nothing; fine-tune it with \"train --checkpoint\"",
        path.string());
  }
  return detail::ModelAccess::wrap(std::move(data));
}

Model Model::ensemble(std::span<const Model> models) {
  constexpr std::size_t kMostMembers = 256;
  if (models.empty()) throw InvalidArgument("an ensemble needs a model");
  ModelData whole = *models.front().data_;
  for (std::size_t number = 1; number < models.size(); ++number) {
    const ModelData& other = *models[number].data_;
    if (form_of(other) != form_of(whole)) {
      detail::fail<Error>(
          "models 1 and {} differ in their networks, features or targets, so they make no ensemble",
          number + 1);
    }
    for (const Parameters& member : other.members) {
      rescale(whole.members.emplace_back(member),
              fmt::format("head.{}", whole.architecture.options.head_layers),
              other.architecture.targets, whole.architecture.targets);
    }
  }
  if (whole.members.size() > kMostMembers)
    detail::fail<LimitError>("an ensemble has {} networks at most", kMostMembers);
  return detail::ModelAccess::wrap(std::move(whole));
}

void Model::save(const std::filesystem::path& path) const {
  detail::OutputFile file(path);
  file.write(detail::encode_model(*data_));
  file.commit();
}

const std::vector<Target>& Model::targets() const { return data_->architecture.targets; }

Index Model::molecules_per_row() const { return data_->architecture.options.components; }

std::vector<std::string> Model::descriptors() const {
  return detail::needs_of(*this).descriptors.value();
}

std::string Model::describe() const { return detail::describe_model(*data_); }

std::vector<std::string> Model::warnings() const {
  std::vector<std::string> warnings = data_->notes;
  const detail::Featurization& trained = data_->featurization;
  for (const auto& [smiles, digest] : trained.reference_molecules) {
    if (detail::feature_digest(smiles) == digest) continue;
    warnings.push_back(fmt::format(
        "RDKit {} gives {} other features than RDKit {}, which the model was trained with; "
        "predictions may be less accurate",
        rdkit_version(), smiles, trained.rdkit_version));
    break;
  }
  return warnings;
}

}  // namespace molweave
