// "predict" and "fingerprint": a model's outputs, or what its head reads.
#include "molweave/io/detail/files.h"
#include "molweave/pipeline/predict_file.h"
#include "shared_flags.h"
#include "streaming.h"
#include "subcommands.h"

namespace molweave::cli {
namespace {

struct PredictFlags {
  PredictorFlags predictor;
  StreamFlags stream;
};

Action declare(Command& command, decltype(predict_file)* job, std::string_view verb,
               const std::string& output) {
  const auto flags = std::make_shared<PredictFlags>();
  flags->predictor.declare(command);
  flags->stream.declare_input(command);
  declare_descriptors(command, flags->stream.options.input);
  flags->stream.declare_csv_output(command, output);
  return [=](Console& console) {
    StreamFlags& stream = flags->stream;
    detail::check_distinct(stream.output, flags->predictor.model);
    stream.run(console, verb, [&] {
      return job(flags->predictor.load(console), stream.input, stream.output, stream.options);
    });
  };
}

}  // namespace

Action predict_command(Command& command) {
  command.describe("Add a model's predictions to a table of molecules",
                   "  molweave predict model.mw library.smi.gz -o predictions.csv\n"
                   "  echo 'CC(=O)Nc1ccc(O)cc1' | molweave predict model.mw -");
  return declare(command, predict_file, "predicted", "CSV to write, gzipped if named .gz");
}

Action fingerprint_command(Command& command) {
  command.describe("Write the vectors that a model has learned for molecules",
                   "  molweave fingerprint model.mw library.smi -o vectors.csv\n"
                   "  molweave fingerprint model.mw library.sdf -o vectors.npz");
  return declare(command, fingerprint_file, "fingerprinted",
                 "CSV to write, or NumPy arrays if named .npz");
}

}  // namespace molweave::cli
