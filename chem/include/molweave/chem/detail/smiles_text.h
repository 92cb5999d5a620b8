// What can be told of a SMILES from its letters alone. RDKit does the parsing.
#pragma once

#include <string>
#include <string_view>

namespace molweave::detail {

/// Why `smiles` must not be given to RDKit, which would misread it; empty if it may be.
std::string screen_smiles(std::string_view smiles);

/// The likely cause of a syntax error, for which RDKit gives none.
std::string diagnose_syntax(std::string_view smiles);

/// Whether `text` is made of the letters of SMILES, as a mistyped molecule is and a word seldom is.
bool resembles_smiles(std::string_view text);

/// Atom maps change RDKit's CIP labels and canonical SMILES.
std::string without_atom_maps(std::string_view smiles);

}  // namespace molweave::detail
