// The molecule in a cell of a table.
#pragma once

#include "molweave/chem/smiles.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {

/// As parse_smiles(), but padding is ignored and an error quotes the text.
inline ParsedSmiles parse_cell(std::string_view cell, const MoleculeLimits& limits) {
  const std::string_view smiles = trimmed(cell);
  ParsedSmiles parsed = parse_smiles(smiles, limits);
  if (!parsed.ok() && !smiles.empty()) {
    parsed.error = "cannot parse " + in_quotes(smiles) + ": " + parsed.error;
  }
  return parsed;
}

}  // namespace molweave::detail
