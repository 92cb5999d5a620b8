// Streams a table of molecules through a Predictor.
#pragma once

#include <filesystem>

#include "molweave/pipeline/predictor.h"
#include "molweave/pipeline/stream.h"

namespace molweave {

/// Writes CSV: each record's cells, the predictions, and a status. `output` may be "-" for standard
/// output, and is gzipped if it ends in ".gz".
StreamSummary predict_file(const Predictor& predictor, const std::filesystem::path& input,
                           const std::filesystem::path& output, const StreamOptions& options = {});

/// The same with the learned vectors, as the columns "fp_0", "fp_1" and so on. An `output` that
/// ends in ".npz" gets the arrays "vectors" and "ok" instead.
StreamSummary fingerprint_file(const Predictor& predictor, const std::filesystem::path& input,
                               const std::filesystem::path& output,
                               const StreamOptions& options = {});

}  // namespace molweave
