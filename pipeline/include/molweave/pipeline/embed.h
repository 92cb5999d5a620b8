// The jobs of "molweave embed": training embeddings, and using them.
#pragma once

#include "molweave/pipeline/embeddings.h"
#include "molweave/pipeline/stream.h"

namespace molweave {

enum class Tokens : std::uint8_t {
  kWords,   ///< The corpus is text: a sentence on each line, and words set off by white space.
  kMorgan,  ///< The corpus is a table of molecules.
};

struct EmbedOptions {
  InputOptions input;
  Tokens tokens = Tokens::kWords;
  Index width = 100;    ///< 1 to 4,096.
  Index window = 5;     ///< A context reaches up to this many tokens to each side; 1 to 1,000.
  Index negatives = 5;  ///< 1 to 63.
  Index min_count = 5;  ///< Rarer tokens are dropped.
  /// Tokens much more frequent than this share are mostly skipped. 0 skips none.
  double sample = 1e-3;
  Index epochs = 5;
  double learning_rate = 0.05;  ///< At first; it falls linearly to almost nothing.
  std::uint64_t seed = 0;       ///< Fixes the result, at any thread count.
  /// Let all threads update the vectors at once, without locks. The result then varies.
  bool racy = false;
  /// Told the share of the training that is done, one call at a time and from any thread.
  std::function<void(double)> on_progress;
};

/// CBOW with negative sampling (Mikolov et al., 2013). The corpus is read once, and waits in a
/// temporary file of four bytes a token; only its vocabulary must fit in memory. Words come back
/// from the most frequent. Throws InvalidArgument for bad options and FileError for bad data.
Embeddings train_embeddings(const std::filesystem::path& corpus, const EmbedOptions& options = {});

/// As fingerprint_file(), with the columns "mol2vec_0", "mol2vec_1" and so on, and then
/// "unknown_substructures". A molecule with none that is known fails.
StreamSummary embed_file(const Embeddings& embeddings, const std::filesystem::path& input,
                         const std::filesystem::path& output, const StreamOptions& options = {});

/// Rows of text, the first of them a header. The last column is "similarity", a cosine.
using Matches = std::vector<std::vector<std::string>>;

/// The `count` other words that are nearest to `word`, the nearest first.
/// Throws Error if it has no vector.
Matches similar_words(const Embeddings& embeddings, const std::string& word, Index count);
/// The same for the rows of a table of molecules, which is streamed.
Matches similar_molecules(const Embeddings& embeddings, std::string_view smiles,
                          const std::filesystem::path& library, Index count,
                          const StreamOptions& options = {});

struct EmbeddingScore {
  std::optional<double> score;  ///< Absent if too few questions could be asked.
  Index asked = 0;
  Index skipped = 0;  ///< For a word that has no vector, in any case of its ASCII letters.
};

/// The share of lines "a b c d" for which, of all words but those three, d is nearest to b - a + c.
/// Lines that start with ":" or "#" are passed over. Throws FileError for any other line.
EmbeddingScore score_analogies(const Embeddings& embeddings,
                               const std::filesystem::path& questions);
/// Spearman's correlation of the cosines with the ratings, in lines "a b rating".
EmbeddingScore score_word_pairs(const Embeddings& embeddings, const std::filesystem::path& pairs);

}  // namespace molweave
