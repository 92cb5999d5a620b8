// Finds a table's header and its column of SMILES from its first rows.
#pragma once

#include <optional>
#include <vector>

#include "molweave/io/detail/records.h"

namespace molweave::detail {

struct TableLayout {
  std::optional<Index> header_row;
  Index smiles_column = 0;
};

struct LayoutHints {
  std::string_view wanted;  // The name of the SMILES column, if the user gave one.
  std::string_view usual;   // A name to prefer.
  bool is_list = false;
  std::optional<bool> has_header;  // In the first row, if the user said.
  bool any_will_do = false;        // Several columns of SMILES are no reason to ask.
};

/// If no header has the name `wanted`, the layout is found as without it.
/// Throws FileError, without the file's name, if no column holds SMILES or several do.
TableLayout find_layout(const Records& sample, const LayoutHints& hints);

/// The first `width` columns in which most cells from `first_row` on parse.
std::vector<Index> columns_of_molecules(const Records& sample, Index first_row, Index width);

/// One past the row's last cell that is not blank.
Index used_width(const Records& records, Index row);

}  // namespace molweave::detail
