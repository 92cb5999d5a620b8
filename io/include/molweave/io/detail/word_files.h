// Files of words: running text, and word2vec's two formats. Failures throw FileError.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "molweave/core/tensor.h"
#include "molweave/io/file_options.h"

namespace molweave::detail {

inline constexpr std::size_t kMostWordBytes = 1000;

/// Calls `visit` with each word, in UTF-8, and with an empty one at the end of each line. Words are
/// set off by white space, and lines may have any length. The file may be gzipped; "-" is standard
/// input. Returns the number of words that were passed over for being longer than kMostWordBytes.
Index read_words(const std::filesystem::path& path,
                 const std::function<void(const std::string&)>& visit,
                 const FileOptions& options = {});

struct WordVectors {
  std::vector<std::string> words;
  Tensor vectors;  // f32 [words, width].
};

/// Tells the text format from the binary one by content. Messages lack the file's name.
WordVectors decode_word_vectors(std::string_view bytes);
/// As text if the name ends in ".txt" or ".txt.gz", and else as binary; gzipped if it ends in
/// ".gz".
void write_word_vectors(const std::filesystem::path& path, std::span<const std::string> words,
                        const Tensor& vectors);

}  // namespace molweave::detail
