// Each declares its flags and returns what it does.
#pragma once

#include "command.h"

namespace molweave::cli {

Action train_command(Command& command);
Action predict_command(Command& command);
Action evaluate_command(Command& command);
Action fingerprint_command(Command& command);
Action featurize_command(Command& command);
Action import_command(Command& command);
Action inspect_command(Command& command);
Action embed_command(Command& command);
Action embed_train_command(Command& command);
Action embed_apply_command(Command& command);
Action embed_similar_command(Command& command);
Action embed_evaluate_command(Command& command);

}  // namespace molweave::cli
