#include "fuzz/targets.h"

#include <numeric>

#include "chemprop/import.h"
#include "labels.h"
#include "model_access.h"
#include "molweave/models/detail/safetensors.h"
#include "molweave/molweave.h"
#include "parse_rows.h"
#include "support/files.h"

namespace molweave {
namespace {

std::filesystem::path as_file(const std::string& name, std::string_view bytes) {
  static const Scratch kScratch;
  return kScratch.write(name, bytes);
}

// RDKit is slow on large molecules, and is not what is being tested.
void read_table(const std::string& name, std::string_view bytes, Representation representation) {
  detail::MoleculeTable table(as_file(name, bytes), {.limits = {.atoms = 30}}, {representation});
  const detail::Records records = table.read_all();
  const bool needs_conformers = table.format() == MoleculeFormat::kSmiles;
  parse_rows(table, records,
             {.representation = needs_conformers ? Representation::kBonds : representation},
             detail::Surplus::kWarn);
  std::vector<Index> rows(records.size());
  std::iota(rows.begin(), rows.end(), 0);
  const std::optional<detail::LabelColumn> column(std::in_place, table, records,
                                                  only_target_column(table, records, rows, {}));
  const Target target = column->describe(rows, {});
  read_labels(table, records.size(), rows, {&target, 1}, {&column, 1});
}

void use(detail::ModelData data) {
  if (data.architecture.targets.empty()) return;
  const Model model = detail::ModelAccess::wrap(std::move(data));
  model.describe();
  const Predictor predictor(model, {.cache_mb = 0});
  const Molecule water = parse_molecule("O", {.representation = Representation::kPairs}).molecule;
  std::vector<Molecule> row(model.molecules_per_row(), water);
  for (Molecule& molecule : row) molecule.positions.emplace_back();
  predictor.predict_molecules(row, std::vector<double>(model.descriptors().size()));
}

// The checksum is made right, or nothing behind it would be reached.
void read_model(std::string_view bytes) {
  std::string sealed(bytes);
  detail::seal_tensor_file(sealed);
  use(detail::decode_model(sealed));
}

template <void (*kParse)(std::string_view)>
void allowing_errors(std::string_view bytes) try {
  kParse(bytes);
} catch (const Error&) {
  return;  // That is the right answer to most bytes.
}

void read_csv(std::string_view bytes) { read_table("table", bytes, Representation::kBonds); }
void read_sdf(std::string_view bytes) {
  read_table("records.sdf", bytes, Representation::kGeometry);
}
void read_xyz(std::string_view bytes) {
  read_table("frames.xyz", bytes, Representation::kGeometry);
}
void read_pickle(std::string_view bytes) { use(detail::import_chemprop(bytes, {})); }
void read_vectors(std::string_view bytes) { Embeddings::load(as_file("vectors", bytes)); }

}  // namespace

const std::map<std::string, FuzzTarget>& fuzz_targets() {
  static const std::map<std::string, FuzzTarget> kTargets = {
      {"table", allowing_errors<read_csv>},     {"sdf", allowing_errors<read_sdf>},
      {"xyz", allowing_errors<read_xyz>},       {"model", allowing_errors<read_model>},
      {"pickle", allowing_errors<read_pickle>}, {"vectors", allowing_errors<read_vectors>}};
  return kTargets;
}

}  // namespace molweave
