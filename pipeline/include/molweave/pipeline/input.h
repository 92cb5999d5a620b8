// How a job reads its table of molecules.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "molweave/chem/parse.h"
#include "molweave/io/file_options.h"

namespace molweave {

/// A table is CSV, a SMILES list, or an SD or XYZ file with its fields as columns; plain or
/// gzipped. The path "-" is standard input. docs/input.md says what is detected.
struct InputOptions {
  /// One for each molecule of a row; detected if empty. Naming a field of an SD or XYZ file uses it
  /// instead of the structures.
  std::vector<std::string> smiles_columns;
  /// Numbers that a model reads beside the molecules. A trained model looks for its own by default.
  std::vector<std::string> descriptor_columns;
  FileOptions file;
  MoleculeLimits limits;
  /// Told what was detected and which rows were left out, one line and one call at a time.
  std::function<void(std::string_view)> on_message;
};

}  // namespace molweave
