#include "parse_rows.h"

#include "molweave/core/detail/parallel.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {
namespace {

std::string joined(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + "; " + second;
}

}  // namespace

void ParsedRows::take_results(std::vector<Prediction> computed) {
  for (std::size_t row = 0; row < results.size(); ++row) {
    if (!results[row].ok()) continue;
    computed[row].warning = joined(results[row].warning, computed[row].warning);
    results[row] = std::move(computed[row]);
  }
}

ParsedRows parse_texts(std::span<const std::string_view> texts, const ParseOptions& options) {
  const std::size_t count = texts.size();
  ParsedRows rows{std::vector<Molecule>(count), std::vector<std::string>(count),
                  std::vector<Prediction>(count)};
  const bool is_smiles = options.format == MoleculeFormat::kSmiles;
  parallel_tasks(std::ssize(texts), [&](Index row) {
    const std::string_view text = is_smiles ? trimmed(texts[row]) : texts[row];
    ParsedMolecule parsed = parse_molecule(text, options);
    if (!parsed.ok() && is_smiles && !text.empty()) {
      parsed.error = "cannot parse " + in_quotes(text) + ": " + parsed.error;
    }
    rows.molecules[row] = std::move(parsed.molecule);
    rows.smiles[row] = std::move(parsed.smiles);
    rows.results[row].error = std::move(parsed.error);
  });
  return rows;
}

ParsedRows parse_rows(const MoleculeTable& table, const Records& records, ParseOptions options,
                      Surplus surplus) {
  options.format = table.format();
  std::vector<std::string_view> texts(records.size());
  for (Index row = 0; row < records.size(); ++row)
    texts[row] = records.cell(row, table.molecule_column());
  ParsedRows rows = parse_texts(texts, options);
  for (Index row = 0; row < records.size(); ++row) {
    const std::string extra = table.surplus(records, row);
    Prediction& result = rows.results[row];
    if (extra.empty()) continue;
    // Only a first column, or a record's own field, is sure to be in its place.
    if (result.ok() &&
        (table.holds_structures() || (surplus == Surplus::kWarn && table.molecule_column() == 0))) {
      result.warning = extra;
    } else {
      result.error = joined(result.error, extra);
      rows.molecules[row] = {};
    }
  }
  return rows;
}

}  // namespace molweave::detail
