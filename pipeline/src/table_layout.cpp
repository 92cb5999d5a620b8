#include "table_layout.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <span>

#include "molweave/chem/detail/smiles_text.h"
#include "molweave/chem/parse.h"
#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"

namespace molweave::detail {
namespace {

constexpr Index kMostTitleRows = 20;

using NameTest = std::function<bool(std::string_view)>;

class LayoutSearch {
 public:
  LayoutSearch(const Records& sample, const LayoutHints& hints) : sample_(sample), hints_(hints) {}

  // A name counts only above molecules, since titles and comments mention SMILES too.
  std::optional<TableLayout> by_name(const NameTest& is_named) const {
    std::optional<Index> header;
    std::vector<Index> columns;
    for (Index row = 0; row < std::min(sample_.size(), hints_.has_header ? 1 : kMostTitleRows);
         ++row) {
      if (header && used_width(sample_, row) <= used_width(sample_, *header)) continue;
      std::vector<Index> named;
      for (Index column = 0; column < sample_.width(row); ++column) {
        if (is_named(cell(row, column)) && atoms_in(column, row + 1, 1) > 0)
          named.push_back(column);
      }
      if (named.empty()) continue;
      header = row;
      columns = named;
    }
    if (!header) return std::nullopt;
    return TableLayout{header, likeliest(columns, *header).value_or(columns.front())};
  }

  // The header is the fullest row above the first molecule.
  std::optional<TableLayout> by_content(Index top_row = 0) const {
    std::vector<Index> columns;
    for (Index row = 0; row < sample_.size(); ++row) {
      while (std::ssize(columns) < sample_.width(row)) columns.push_back(std::ssize(columns));
    }
    const std::optional<Index> column = likeliest(columns, top_row);
    if (!column) return std::nullopt;
    TableLayout layout{.smiles_column = *column};
    if (hints_.has_header)
      return TableLayout{*hints_.has_header ? std::optional<Index>(0) : std::nullopt, *column};
    for (Index row = 0; !resembles_smiles(cell(row, *column)); ++row) {
      if (!layout.header_row ||
          used_width(sample_, row) > used_width(sample_, *layout.header_row)) {
        layout.header_row = row;
      }
    }
    return layout;
  }

  // For a table that has no rows, or none that parse.
  std::optional<TableLayout> by_first_row(const NameTest& is_named) const {
    for (Index column = 0; column < sample_.width(0); ++column) {
      if (is_named(cell(0, column))) return TableLayout{0, column};
    }
    return std::nullopt;
  }

  std::string list_cells(Index row, std::span<const Index> columns) const {
    std::vector<std::string> cells;
    for (const Index column : columns) cells.emplace_back(cell(row, column));
    return quoted_list(cells);
  }

 private:
  std::string_view cell(Index row, Index column) const {
    return trimmed(sample_.cell(row, column));
  }

  // Stops counting once it has `enough`.
  Index atoms_in(Index column, Index first_row, Index enough) const {
    Index atoms = 0;
    for (Index row = first_row; row < sample_.size() && atoms < enough; ++row) {
      if (resembles_smiles(cell(row, column)))
        atoms += std::ssize(parse_molecule(cell(row, column)).molecule.atoms);
    }
    return atoms;
  }

  // Ids such as "CO" parse too, so columns are compared by the atoms in them.
  std::optional<Index> likeliest(std::span<const Index> columns, Index top_row) const {
    std::vector<Index> atoms(columns.size());
    const Index enough = columns.size() == 1 ? 1 : std::numeric_limits<Index>::max();
    std::ranges::transform(columns, atoms.begin(),
                           [&](Index column) { return atoms_in(column, top_row, enough); });
    const Index most = *std::ranges::max_element(atoms);
    std::vector<Index> likely;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (4 * atoms[i] > most) likely.push_back(columns[i]);
    }
    if (likely.size() > 1 && !hints_.any_will_do) {
      fail<FileError>("columns {} all hold SMILES; choose with --smiles-columns",
                      list_cells(top_row, likely));
    }
    return likely.empty() ? std::nullopt : std::optional(likely.front());
  }

  const Records& sample_;
  const LayoutHints& hints_;
};

NameTest is_called(std::string_view name) {
  return [name](std::string_view cell) { return !name.empty() && cell == trimmed(name); };
}

}  // namespace

Index used_width(const Records& records, Index row) {
  Index width = records.width(row);
  while (width > 0 && trimmed(records.cell(row, width - 1)).empty()) --width;
  return width;
}

std::vector<Index> columns_of_molecules(const Records& sample, Index first_row, Index width) {
  std::vector<Index> columns;
  for (Index column = 0; column < width; ++column) {
    Index parsed = 0;
    for (Index row = first_row; row < sample.size(); ++row)
      parsed += parse_molecule(trimmed(sample.cell(row, column))).ok() ? 1 : 0;
    if (2 * parsed > sample.size() - first_row) columns.push_back(column);
  }
  return columns;
}

TableLayout find_layout(const Records& sample, const LayoutHints& hints) {
  const LayoutSearch search(sample, hints);
  if (hints.has_header == false) return search.by_content().value_or(TableLayout());
  if (const auto layout = search.by_name(is_called(hints.wanted))) return *layout;
  if (const auto layout = search.by_first_row(is_called(hints.wanted))) return *layout;
  if (const auto layout = search.by_name(is_called(hints.usual))) return *layout;
  if (const auto layout = search.by_name(names_smiles)) {
    // "scaffold_smiles" does not outrank "structure". If both hold molecules, this asks.
    const bool exact =
        lowered(trimmed(sample.cell(layout->header_row.value_or(0), layout->smiles_column))) ==
        "smiles";
    if (!exact && !hints.is_list) search.by_content(layout->header_row.value_or(0));
    return *layout;
  }
  // A list's header says "SMILES" or is not taken for one, since a bad row is better than a lost
  // one.
  if (hints.is_list && !hints.has_header)
    return names_smiles(sample.cell(0, 0)) ? TableLayout{0, 0} : TableLayout();
  if (const auto layout = search.by_content()) return *layout;
  if (const auto layout = search.by_first_row(names_smiles)) return *layout;
  std::vector<Index> columns(sample.width(0));
  std::iota(columns.begin(), columns.end(), 0);
  fail<FileError>(
      "no column holds SMILES; the first row has {}; --smiles-columns, --delimiter and "
      "--header-line may help",
      search.list_cells(0, columns));
}

}  // namespace molweave::detail
