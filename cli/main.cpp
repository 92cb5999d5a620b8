#include <csignal>

#include "subcommands.h"

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe becomes a write error, which is reported.
  std::signal(SIGXFSZ, SIG_IGN);  // So does a file that passes its quota.
  namespace cli = molweave::cli;
  return cli::run(argc, argv,
                  {{"train", cli::train_command},
                   {"predict", cli::predict_command},
                   {"evaluate", cli::evaluate_command},
                   {"fingerprint", cli::fingerprint_command},
                   {"featurize", cli::featurize_command},
                   {"import", cli::import_command},
                   {"inspect", cli::inspect_command},
                   {"embed", cli::embed_command},
                   {"embed train", cli::embed_train_command},
                   {"embed apply", cli::embed_apply_command},
                   {"embed similar", cli::embed_similar_command},
                   {"embed evaluate", cli::embed_evaluate_command}});
}
