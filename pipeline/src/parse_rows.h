// The molecules in a table's rows.
#pragma once

#include "molecule_table.h"
#include "molweave/pipeline/predictor.h"

namespace molweave::detail {

/// Row after row.
struct ParsedRows {
  std::vector<Molecule> molecules;  // One for each component; empty where the row failed.
  std::vector<double> descriptors;
  std::vector<std::string> smiles;  // Canonical, if there are any; set off by spaces.
  std::vector<Prediction> results;  // Errors and warnings so far.

  /// Takes what was computed from the molecules. An earlier error stays, and warnings add up.
  void take_results(std::vector<Prediction> computed);
};

/// In parallel. A SMILES may be padded, and its error quotes it.
ParsedRows parse_texts(std::span<const std::string_view> texts, const ParseOptions& options,
                       Index components = 1);

/// What to make of a row with more cells than columns, some of which may have slipped.
enum class Surplus : std::uint8_t {
  kRefuse,  // Its labels cannot be trusted.
  kWarn,    // If its molecule is sure to be in its place.
};

/// Parses in the table's own format, and under its limits.
ParsedRows parse_rows(const MoleculeTable& table, const Records& records, ParseOptions options,
                      Surplus surplus);

}  // namespace molweave::detail
