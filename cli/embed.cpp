#include "molweave/pipeline/embed.h"

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/csv_writer.h"
#include "molweave/io/detail/files.h"
#include "score_report.h"
#include "shared_flags.h"
#include "streaming.h"
#include "subcommands.h"

namespace molweave::cli {
namespace {

struct EmbedFlags {
  std::string vectors;
  StreamFlags stream;
  EmbedOptions training;
  Index seed = 0;
  std::string query;
  Index top = 10;
  std::string analogies;
  std::string pairs;
  bool json = false;
};

std::shared_ptr<EmbedFlags> declare_vectors(Command& command) {
  auto flags = std::make_shared<EmbedFlags>();
  command.required("VECTORS", flags->vectors, "A file in word2vec's text or binary format");
  return flags;
}

void train_vectors(EmbedFlags& flags, Console& console) {
  if (flags.vectors == "-")
    throw InvalidArgument("--output: vectors need a file, whose name chooses their format");
  detail::check_distinct(flags.vectors, flags.stream.input);
  detail::OutputFile{flags.vectors};  // Fails now, not after the training, if it cannot be written.
  flags.training.seed = flags.seed;
  flags.training.input.on_message = console.messages();
  flags.training.on_progress = [&](double done) {
    console.progress([&] { return fmt::format("trained {:.0f}%", 100 * done); });
  };
  train_embeddings(flags.stream.input, flags.training).save(flags.vectors);
  console.message(
      fmt::format("wrote {} after {}", flags.vectors, format_duration(console.seconds_elapsed())));
}

void run_search(EmbedFlags& flags, Console& console) {
  const Embeddings embeddings = Embeddings::load(flags.vectors);
  StreamFlags& library = flags.stream;
  library.options.input.on_message = console.messages();
  detail::CsvWriter csv(library.options.verbatim);
  for (const std::vector<std::string>& row :
       library.input.empty() ? similar_words(embeddings, flags.query, flags.top)
                             : similar_molecules(embeddings, flags.query, library.input, flags.top,
                                                 library.options)) {
    for (const std::string& cell : row) csv.add(cell);
    csv.end_row();
  }
  console.result(csv.text());
}

void score_vectors(const EmbedFlags& flags, Console& console) {
  if (flags.analogies.empty() && flags.pairs.empty())
    throw InvalidArgument("give --analogies, --pairs or both");
  const Embeddings embeddings = Embeddings::load(flags.vectors);
  Json json;
  std::string text;
  const auto report = [&](const char* test, const char* metric, const EmbeddingScore& result) {
    json[test] = {{metric, result.score ? Json(*result.score) : Json()},
                  {"asked", result.asked},
                  {"skipped", result.skipped}};
    text += fmt::format("{:<10} {:<9} {:>7}  ({} asked; {} skipped for unknown words)\n", test,
                        metric, result.score ? fmt::format("{:.4f}", *result.score) : "-",
                        result.asked, result.skipped);
  };
  if (!flags.analogies.empty())
    report("analogies", "accuracy", score_analogies(embeddings, flags.analogies));
  if (!flags.pairs.empty()) report("pairs", "spearman", score_word_pairs(embeddings, flags.pairs));
  console.result(flags.json ? json.dump(2) + "\n" : text);
}

}  // namespace

Action embed_command(Command& command) {
  command.describe("Learn and use vectors for words, or for molecules' substructures",
                   "  molweave embed train library.smi -o mol2vec.bin --tokens morgan\n"
                   "  molweave embed apply mol2vec.bin assay.csv -o vectors.csv\n"
                   "  molweave embed train --help");
  return {};
}

Action embed_train_command(Command& command) {
  const auto flags = std::make_shared<EmbedFlags>();
  EmbedOptions& options = flags->training;
  command.describe(
      "Learn a vector for each word or substructure, by CBOW",
      "  molweave embed train text.txt.gz -o words.txt\n"
      "  molweave embed train library.smi -o mol2vec.bin --tokens morgan --dim 300 --window 10");
  command.required("CORPUS", flags->stream.input,
                   "Text or molecules, plain or gzipped; - for standard input");
  command.required("-o,--output", flags->vectors,
                   "word2vec's text format if named .txt, else its binary one");
  command.choice("--tokens", options.tokens,
                 {{"words", Tokens::kWords}, {"morgan", Tokens::kMorgan}},
                 "Words of text, or substructures of molecules");
  declare_input_options(command, options.input);
  command.group("Training");
  command.integer("--dim", options.width, 1, 4096, "Numbers in a vector");
  command.integer("--window", options.window, 1, 1000, "Most tokens of context on each side");
  command.integer("--negatives", options.negatives, 1, 63, "Wrong tokens drawn for each right one");
  command.integer("--min-count", options.min_count, 1, 1'000'000'000, "Drop rarer tokens");
  command.number("--sample", options.sample, 0, 1,
                 "Thin out tokens more frequent than this; 0 for none");
  command.integer("--epochs", options.epochs, 1, 1'000'000, "Passes over the corpus");
  command.number("--lr", options.learning_rate, 1e-9, 10, "First learning rate");
  command.integer("--seed", flags->seed, 0, kMostSeed, "Fixes the result");
  command.flag("--racy", options.racy,
               "Update from all threads at once: faster, but not repeatable");
  return [flags](Console& console) { train_vectors(*flags, console); };
}

Action embed_apply_command(Command& command) {
  command.describe("Give each molecule the sum of its substructures' vectors",
                   "  molweave embed apply mol2vec.bin assay.csv -o vectors.csv");
  const auto flags = declare_vectors(command);
  flags->stream.declare_input(command);
  flags->stream.declare_csv_output(command, "CSV to write, or NumPy arrays if named .npz");
  return [flags](Console& console) {
    StreamFlags& stream = flags->stream;
    detail::check_distinct(stream.output, flags->vectors);
    stream.run(console, "embedded", [&] {
      return embed_file(Embeddings::load(flags->vectors), stream.input, stream.output,
                        stream.options);
    });
  };
}

Action embed_similar_command(Command& command) {
  command.describe(
      "List the nearest words, or the nearest molecules of a library",
      "  molweave embed similar words.txt benzene\n"
      "  molweave embed similar mol2vec.bin 'CC(=O)Nc1ccc(O)cc1' --library library.smi");
  const auto flags = declare_vectors(command);
  command.required("QUERY", flags->query, "A word; with --library, a SMILES");
  command.text("--library", "FILE", flags->stream.input, kTableHelp);
  command.integer("--top", flags->top, 1, 1'000'000'000, "Matches to list");
  command.flag("--verbatim", flags->stream.options.verbatim,
               "Do not guard cells that a spreadsheet would run");
  declare_input_options(command, flags->stream.options.input);
  return [flags](Console& console) { run_search(*flags, console); };
}

Action embed_evaluate_command(Command& command) {
  command.describe(
      "Score word vectors on analogies and rated pairs",
      "  molweave embed evaluate words.txt --analogies questions-words.txt --pairs wordsim353.tsv");
  const auto flags = declare_vectors(command);
  command.text("--analogies", "FILE", flags->analogies, "Lines such as \"man king woman queen\"");
  command.text("--pairs", "FILE", flags->pairs, "Lines such as \"tiger cat 7.35\"");
  command.flag("--json", flags->json, "Print the scores as JSON");
  return [flags](Console& console) { score_vectors(*flags, console); };
}

}  // namespace molweave::cli
