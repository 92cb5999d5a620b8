// A corpus as numbers, in a temporary file that can be read again and again.
#pragma once

#include "molweave/io/detail/files.h"
#include "molweave/pipeline/embed.h"

namespace molweave::detail {

class Corpus {
 public:
  static constexpr Id kSentenceEnd = -1;

  /// Throws FileError if it cannot be read, or has fewer than two tokens that are frequent enough.
  Corpus(const std::filesystem::path& path, const EmbedOptions& options);

  /// From the most frequent.
  const std::vector<std::string>& words() const { return words_; }
  const std::vector<Index>& counts() const { return counts_; }
  /// The number of entries in the file, rare tokens and the ends of sentences included.
  Index size() const { return size_; }

  /// The words and sentence ends among `count` entries from `first` on. Thread-safe.
  std::vector<Id> read(Index first, Index count) const;

 private:
  TemporaryFile file_;
  Index size_ = 0;
  std::vector<Id> ranks_;  // From the numbers in the file to words, or past them for rare tokens.
  std::vector<std::string> words_;
  std::vector<Index> counts_;
};

}  // namespace molweave::detail
