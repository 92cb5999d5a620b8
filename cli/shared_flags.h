// What the subcommands that read molecules, or run a model, have in common.
#pragma once

#include "command.h"
#include "molweave/pipeline/input.h"
#include "molweave/pipeline/predictor.h"

namespace molweave::cli {

inline constexpr Index kMostSeed = (Index{1} << 53) - 1;
inline constexpr const char* kTableHelp =
    "CSV, SMILES, SDF or XYZ, plain or gzipped; - for standard input";
inline constexpr const char* kModelHelp = "A model of molweave's, or Chemprop's .pt or .ckpt";

/// These list their flags under headings of their own, and leave the present one as it was.
void declare_input_options(Command& command, InputOptions& input);
void declare_chemprop_options(Command& command, ChempropOptions& options);
void declare_descriptors(Command& command, InputOptions& input);

/// Shows the model's warnings.
Model load_model(const std::string& path, const ChempropOptions& options, Console& console);

struct PredictorFlags {
  std::string model;
  ChempropOptions chemprop;
  PredictorOptions options;

  void declare(Command& command);
  Predictor load(Console& console) const {
    return Predictor(load_model(model, chemprop, console), options);
  }
};

}  // namespace molweave::cli
