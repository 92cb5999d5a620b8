#include "molweave/pipeline/predict_file.h"

#include <algorithm>

#include "model_access.h"
#include "molweave/io/detail/files.h"
#include "table_stream.h"

namespace molweave {
namespace {

std::vector<std::string> added_columns(std::span<const Target> targets) {
  std::vector<std::string> names;
  for (const Target& target : targets) {
    names.push_back(target.name + "_pred");
    if (target.type != TaskType::kMulticlass) continue;
    for (const std::string& name : target.classes) names.push_back(target.name + "_prob_" + name);
  }
  return names;
}

void write_values(std::span<const Target> targets, std::span<const float> values,
                  detail::CsvWriter& csv) {
  for (const Target& target : targets) {
    const std::span<const float> own = values.first(target.output_count());
    if (target.type == TaskType::kMulticlass)
      csv.add(target.classes[std::ranges::max_element(own) - own.begin()]);
    for (const float value : own) csv.add(value);
    values = values.subspan(own.size());
  }
}

}  // namespace

StreamSummary predict_file(const Predictor& predictor, const std::filesystem::path& input,
                           const std::filesystem::path& output, const StreamOptions& options) {
  detail::check_distinct(output, input);
  detail::MoleculeTable table(input, options.input, detail::needs_of(predictor.model()));
  const std::vector<Target>& targets = predictor.model().targets();
  return write_csv(table,
                   {.parsing = predictor.parse_options(),
                    .compute =
                        [&](const detail::ParsedRows& rows) {
                          return predictor.predict_molecules(rows.molecules, rows.descriptors);
                        },
                    .columns = added_columns(targets),
                    .write = [&](std::span<const float> values,
                                 detail::CsvWriter& csv) { write_values(targets, values, csv); }},
                   output, options);
}

StreamSummary fingerprint_file(const Predictor& predictor, const std::filesystem::path& input,
                               const std::filesystem::path& output, const StreamOptions& options) {
  detail::check_distinct(output, input);
  detail::MoleculeTable table(input, options.input, detail::needs_of(predictor.model()));
  return write_vectors(table,
                       {.parsing = predictor.parse_options(),
                        .compute =
                            [&](const detail::ParsedRows& rows) {
                              return predictor.fingerprint(rows.molecules, rows.descriptors);
                            },
                        .columns = detail::numbered_columns("fp_", predictor.fingerprint_size())},
                       output, options);
}

}  // namespace molweave
