// Molecules and tables for tests that have RDKit.
#pragma once

#include <string>
#include <vector>

#include "molweave/core/index.h"

namespace molweave {

/// The first `count` of the ChEMBL compounds that RDKit ships, of 1,017.
std::vector<std::string> chembl_smiles(Index count);

/// Familiar drugs and awkward cases: stereocentres, cages, salts, lone atoms, a metal.
const std::vector<std::string>& varied_smiles();

/// A CSV of 288 small molecules with labels that follow from their structure: "size" (a number),
/// "has_n" (0 or 1), "halogen" (none, chloro or fluoro), and "set" (train, val or test).
std::string toy_table();

}  // namespace molweave
