// Writes molecules' features as NumPy arrays, for other frameworks.
#pragma once

#include <filesystem>

#include "molweave/chem/features.h"
#include "molweave/chem/parse.h"
#include "molweave/pipeline/stream.h"

namespace molweave {

struct MorganOptions {
  Index radius = 2;     ///< 0 to 16.
  Index size = 2048;    ///< 1 to 2^20.
  bool counts = false;  ///< How often each position is hit, not just whether.
};

struct FeaturizeOptions {
  StreamOptions stream;
  BatchOptions graphs;
  /// Write these fingerprints, which are RDKit's, instead of graphs.
  std::optional<MorganOptions> morgan;
  bool standardize = false;  ///< As in Preparation.
};

/// Writes an .npz archive with the arrays that docs/command-line.md lists. A row that fails keeps
/// its place, as a molecule without atoms.
StreamSummary featurize_file(const std::filesystem::path& input,
                             const std::filesystem::path& output,
                             const FeaturizeOptions& options = {});

}  // namespace molweave
