// What the subcommands that read molecules, or run a model, have in common.
#pragma once

#include "command.h"
#include "molweave/pipeline/input.h"
#include "molweave/pipeline/predictor.h"

namespace molweave::cli {

inline constexpr Index kMostSeed = (Index{1} << 53) - 1;
inline constexpr const char* kTableHelp =
    "CSV, SMILES, SDF or XYZ, plain or gzipped; - for standard input";

inline void declare_input_options(Command& command, InputOptions& input) {
  command.columns("-s,--smiles-columns", input.smiles_columns, "The column of SMILES [detected]");
}

struct PredictorFlags {
  std::string model;
  PredictorOptions options;

  void declare(Command& command) {
    command.required("MODEL", model, "A model that \"molweave train\" wrote");
    command.integer("--cache-mb", options.cache_mb, 0, 1 << 20,
                    "Memory for work shared between molecules; changes only the speed");
  }

  Predictor load(Console& console) const {
    Predictor predictor(Model::load(model), options);
    for (const std::string& warning : predictor.model().warnings())
      console.message("warning: " + warning);
    return predictor;
  }
};

}  // namespace molweave::cli
