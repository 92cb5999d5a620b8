#include "shared_flags.h"

#include <algorithm>

namespace molweave::cli {

void declare_input_options(Command& command, InputOptions& input) {
  constexpr Index kHuge = 1'000'000'000;
  command.columns("-s,--smiles-columns", input.smiles_columns,
                  "The column of SMILES, or one for each molecule of a row [detected]");
  const std::string before = command.group("Reading the file");
  FileOptions& file = input.file;
  command.choice("--delimiter", file.delimiter,
                 {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"bar", '|'}, {"space", ' '}},
                 "Between cells [detected]");
  command.choice("--decimal", file.decimal_mark, {{"point", '.'}, {"comma", ','}},
                 "The decimal mark [detected for each column]");
  command.text("--encoding", "NAME", file.encoding, "Such as CP1251 or SHIFT_JIS [detected]");
  command.integer("--header-line", file.header_line, 0, kHuge,
                  "The header's line; 0 for none [detected]");
  command.group("Limits");
  MoleculeLimits& limits = input.limits;
  command.integer("--max-atoms", limits.atoms, 1, kHuge, "Of a molecule");
  command.integer("--max-rings", limits.rings, 0, kHuge, "Of a molecule");
  command.integer("--max-fragments", limits.fragments, 1, kHuge, "Of a molecule");
  command.integer("--max-smiles-length", limits.smiles_bytes, 1, kHuge, "Characters");
  command.integer("--max-paired-atoms", limits.paired_atoms, 1, kHuge, "Of a molecule for weave");
  command.integer("--max-conformer-atoms", limits.conformer_atoms, 1, kHuge,
                  "Heavy atoms of a conformer to be made");
  command.integer("--max-line-mb", file.max_line_mb, 1, kHuge, "Of a line or a record");
  command.integer("--max-columns", file.max_columns, 1, kHuge, "Of a table");
  command.integer("--max-expansion", file.max_expansion, 2, kHuge,
                  "Of gzipped data, in times its size");
  command.group(before);
}

void declare_chemprop_options(Command& command, ChempropOptions& options) {
  const std::string before =
      command.group("How a Chemprop 2 model was trained, which its file does not say");
  command.flag(
      "--keep-h", [&options] { options.hydrogens = std::max(options.hydrogens, Hydrogens::kKept); },
      "With the hydrogens that a SMILES writes");
  command.flag(
      "--add-h", [&options] { options.hydrogens = Hydrogens::kAdded; },
      "With all hydrogens as atoms");
  command.flag("--ignore-stereo", options.ignore_stereo, "Without stereochemistry");
  command.group(before);
}

void declare_descriptors(Command& command, InputOptions& input) {
  command.columns("--descriptors-columns", input.descriptor_columns,
                  "Numbers that the model reads beside the molecules");
}

Model load_model(const std::string& path, const ChempropOptions& options, Console& console) {
  Model model = Model::load(path, options);
  for (const std::string& warning : model.warnings()) console.message("warning: " + warning);
  return model;
}

void PredictorFlags::declare(Command& command) {
  command.required("MODEL", model, kModelHelp);
  command.integer("--cache-mb", options.cache_mb, 0, 1 << 20,
                  "Memory for work shared between molecules; changes only the speed");
  declare_chemprop_options(command, chemprop);
}

}  // namespace molweave::cli
