// How a job reads its table of molecules.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace molweave {

/// A table is CSV (commas, semicolons or tabs), a SMILES list, or an SD or XYZ file with its fields
/// as columns; plain or gzipped. The path "-" is standard input. docs/command-line.md says what is
/// detected.
struct InputOptions {
  /// The column of SMILES; detected if empty. Models take one such column. Naming a field of an SD
  /// or XYZ file uses it instead of the structures.
  std::vector<std::string> smiles_columns;
  /// Told what was detected and which rows were left out, one line and one call at a time.
  std::function<void(std::string_view)> on_message;
};

}  // namespace molweave
