#include "molweave/pipeline/featurize.h"

#include "molweave/core/detail/fail.h"
#include "streaming.h"
#include "subcommands.h"

namespace molweave::cli {
namespace {

struct FeaturizeFlags {
  StreamFlags stream;
  std::optional<Representation> graphs = Representation::kBonds;  // None for Morgan fingerprints.
  Index max_pair_distance = 0;
  MorganOptions morgan;
  bool standardize = false;
};

void run_featurization(FeaturizeFlags& flags, Console& console) {
  const MorganOptions& morgan = flags.morgan;
  if (flags.graphs && (morgan.counts || morgan.radius != MorganOptions().radius ||
                       morgan.size != MorganOptions().size)) {
    throw InvalidArgument("--radius, --size and --counts need --features morgan");
  }
  if (flags.max_pair_distance > 0 && flags.graphs != Representation::kPairs) {
    throw InvalidArgument("--max-pair-distance needs --features pairs");
  }
  StreamFlags& stream = flags.stream;
  stream.run(console, "featurized", [&] {
    return featurize_file(
        stream.input, stream.output,
        {.stream = stream.options,
         .graphs = {flags.graphs.value_or(Representation::kBonds), flags.max_pair_distance},
         .morgan = flags.graphs ? std::nullopt : std::optional(morgan),
         .standardize = flags.standardize});
  });
}

}  // namespace

Action featurize_command(Command& command) {
  const auto flags = std::make_shared<FeaturizeFlags>();
  command.describe("Write graphs or Morgan fingerprints as NumPy arrays",
                   "  molweave featurize library.smi -o graphs.npz\n"
                   "  molweave featurize library.sdf -o morgan.npz --features morgan --counts");
  flags->stream.declare_input(command);
  command.required("-o,--output", flags->stream.output, "The .npz archive to write");
  command.choice("--features", flags->graphs,
                 {{"graph", Representation::kBonds},
                  {"pairs", Representation::kPairs},
                  {"geometry", Representation::kGeometry},
                  {"morgan", std::nullopt}},
                 "What to write");
  command.integer("--max-pair-distance", flags->max_pair_distance, 0, 1000,
                  "Pair atoms up to this many bonds apart; 0 pairs all");
  command.flag("--standardize", flags->standardize, "Keep the largest fragment, and neutralize it");
  command.group("Morgan fingerprints");
  command.integer("--radius", flags->morgan.radius, 0, kMostMorganRadius,
                  "Bonds that a substructure reaches");
  command.integer("--size", flags->morgan.size, 1, 1 << 20, "Positions in a fingerprint");
  command.flag("--counts", flags->morgan.counts, "Counts instead of bits");
  return [flags](Console& console) { run_featurization(*flags, console); };
}

}  // namespace molweave::cli
