#include "molweave/core/error.h"
#include "molweave/io/detail/files.h"
#include "shared_flags.h"
#include "subcommands.h"

namespace molweave::cli {
namespace {

struct ImportFlags {
  std::vector<std::string> models;
  std::string output;
  ChempropOptions chemprop;
};

}  // namespace

Action import_command(Command& command) {
  const auto flags = std::make_shared<ImportFlags>();
  command.describe("Convert Chemprop's models to one of molweave's",
                   "  molweave import best.pt -o model.mw\n"
                   "  molweave import run/model_*/best.pt -o ensemble.mw --add-h");
  command.required("MODEL", flags->models,
                   "Chemprop's .pt or .ckpt files; several make an ensemble");
  command.required("-o,--output", flags->output, "Where to write the model");
  declare_chemprop_options(command, flags->chemprop);
  return [flags](Console& console) {
    if (flags->output == "-") throw InvalidArgument("--output: a model needs a file");
    std::vector<Model> models;
    for (const std::string& path : flags->models) {
      detail::check_distinct(flags->output, path);
      models.push_back(models.empty() ? load_model(path, flags->chemprop, console)
                                      : Model::load(path, flags->chemprop));
    }
    Model::ensemble(models).save(flags->output);
    console.message("wrote " + flags->output);
  };
}

}  // namespace molweave::cli
