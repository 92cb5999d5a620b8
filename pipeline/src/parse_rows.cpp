#include "parse_rows.h"

#include "molweave/core/detail/parallel.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {
namespace {

std::string joined(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + "; " + second;
}

// Returns what is wrong with the first that is no number.
std::string read_descriptors(const MoleculeTable& table, const Records& records, Index row,
                             std::vector<double>& values) {
  std::string error;
  for (const auto& [column, format] : table.descriptor_columns()) {
    const std::string_view cell = trimmed(records.cell(row, column));
    const std::optional<double> value = format.read(cell);
    values.push_back(value.value_or(0));
    if (value || !error.empty()) continue;
    error = "the descriptor " + in_quotes(table.column_name(column));
    error += is_missing(cell)
                 ? " is missing"
                 : ", " + in_quotes(cell).append(", ").append(NumberFormat::fault(cell));
  }
  return error;
}

}  // namespace

void ParsedRows::take_results(std::vector<Prediction> computed) {
  for (std::size_t row = 0; row < results.size(); ++row) {
    if (!results[row].ok()) continue;
    computed[row].warning = joined(results[row].warning, computed[row].warning);
    results[row] = std::move(computed[row]);
  }
}

ParsedRows parse_texts(std::span<const std::string_view> texts, const ParseOptions& options,
                       Index components) {
  const Index count = std::ssize(texts) / components;
  ParsedRows rows{std::vector<Molecule>(texts.size()),
                  {},
                  std::vector<std::string>(count),
                  std::vector<Prediction>(count)};
  const bool is_smiles = options.format == MoleculeFormat::kSmiles;
  parallel_tasks(count, [&](Index row) {
    for (Index place = row * components; place < (row + 1) * components; ++place) {
      const std::string_view text = is_smiles ? trimmed(texts[place]) : texts[place];
      ParsedMolecule parsed = parse_molecule(text, options);
      if (!parsed.ok() && is_smiles && !text.empty())
        parsed.error = "cannot parse " + in_quotes(text) + ": " + parsed.error;
      rows.molecules[place] = std::move(parsed.molecule);
      rows.smiles[row].append(place > row * components ? " " : "").append(parsed.smiles);
      rows.results[row].error = joined(rows.results[row].error, parsed.error);
    }
  });
  return rows;
}

ParsedRows parse_rows(const MoleculeTable& table, const Records& records, ParseOptions options,
                      Surplus surplus) {
  options.format = table.format();
  options.limits = table.limits();
  const std::vector<Index>& columns = table.molecule_columns();
  std::vector<std::string_view> texts;
  for (Index row = 0; row < records.size(); ++row) {
    for (const Index column : columns) texts.push_back(records.cell(row, column));
  }
  ParsedRows rows = parse_texts(texts, options, std::ssize(columns));
  const bool first_cell_only = surplus == Surplus::kWarn && columns == std::vector<Index>{0} &&
                               table.descriptor_columns().empty();
  const bool reads_numbers = surplus == Surplus::kRefuse || !table.descriptor_columns().empty();
  for (Index row = 0; row < records.size(); ++row) {
    Prediction& result = rows.results[row];
    if (reads_numbers) result.error = joined(result.error, table.misfit(records, row));
    result.error = joined(result.error, read_descriptors(table, records, row, rows.descriptors));
    // Stray tabs add a cell or two. BindingDB adds a dozen, at the end, for each further chain.
    const bool extended =
        table.delimiter() == '\t' && records.width(row) > std::ssize(table.columns()) + 3;
    const std::string extra = table.surplus(records, row);
    if (result.ok() && (first_cell_only || extended || table.holds_structures())) {
      result.warning = extra;
    } else {
      result.error = joined(result.error, extra);
    }
    if (!result.ok()) rows.molecules[row * columns.size()] = {};
  }
  return rows;
}

}  // namespace molweave::detail
