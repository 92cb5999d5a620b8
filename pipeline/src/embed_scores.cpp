// The two usual tests of word vectors.
#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "molweave/core/core.h"
#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/parallel.h"
#include "molweave/io/detail/cell_text.h"
#include "molweave/io/detail/word_files.h"
#include "molweave/layers/embedding.h"
#include "molweave/pipeline/embed.h"

namespace molweave {
namespace {

struct Questions {
  std::vector<Index> words;  // [questions, words each]
  std::vector<double> ratings;
  std::vector<Index> first_spelling;  // For each word, the first that equals it in lower case.
  Index skipped = 0;
};

Questions read_questions(const Embeddings& embeddings, const std::filesystem::path& path,
                         std::size_t words_each, bool rated) {
  Questions questions;
  std::unordered_map<std::string, Index> rows;
  for (const std::string& word : embeddings.words()) {
    questions.first_spelling.push_back(
        rows.emplace(detail::lowered(word), std::ssize(questions.first_spelling)).first->second);
  }
  const auto take = [&](const std::vector<std::string>& line) {
    const std::optional<double> rating = detail::parse_number(line.back());
    if (line.size() != words_each + (rated ? 1 : 0) || (rated && !rating)) {
      detail::fail<FileError>("{}: the line {} is not {}", path.string(), detail::quoted_list(line),
                              rated ? "two words and a rating" : "four words");
    }
    const auto words = std::span(line).first(words_each);
    if (!std::ranges::all_of(words, [&](const std::string& word) { return rows.contains(word); }))
      return void(++questions.skipped);
    for (const std::string& word : words) questions.words.push_back(rows[word]);
    if (rated) questions.ratings.push_back(*rating);
  };
  std::vector<std::string> line;
  detail::read_words(path, [&](const std::string& word) {
    if (!word.empty()) return line.push_back(detail::lowered(word));
    if (!line.empty() && !line.front().starts_with(':') && !line.front().starts_with('#'))
      take(line);
    line.clear();
  });
  return questions;
}

// Ties share their mean rank. The ranks are centred on 0, as one row.
Tensor ranks_of(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    ranks.push_back(static_cast<double>((first - sorted.begin()) - (sorted.end() - last)));
  }
  return tensor<double>(ranks, {1, std::ssize(ranks)});
}

}  // namespace

EmbeddingScore score_analogies(const Embeddings& embeddings,
                               const std::filesystem::path& questions) {
  constexpr Index kAtOnce = 96;
  const Questions read = read_questions(embeddings, questions, 4, false);
  const Index count = std::ssize(read.words) / 4;
  const Tensor units = normalize_rows(embeddings.vectors());
  const Tensor columns = prepack(transpose(units));
  const Tensor all = view<Index>(read.words, {count, 4});
  std::vector<Index> right((count + kAtOnce - 1) / kAtOnce);
  detail::parallel_tasks(std::ssize(right), [&](Index part) {
    const Tensor asked = slice(all, 0, part * kAtOnce, std::min(count, (part + 1) * kAtOnce));
    const Tensor scores =
        matmul(sum(gather(units, asked) * tensor<float>({-1, 1, 1, 0}, {4, 1}), 1), columns);
    for (Index i = 0; i < asked.dim(0); ++i) {
      const std::span<const Index> words = asked.values<Index>().subspan(4 * i, 4);
      Index answer = -1;
      float best = -HUGE_VALF;
      for (Index word = 0;
           const float score : scores.values<float>().subspan(i * units.dim(0), units.dim(0))) {
        const Index spelling = read.first_spelling[word++];
        if (score <= best || std::ranges::count(words.first(3), spelling) > 0) continue;
        best = score;
        answer = spelling;
      }
      right[part] += answer == words.back() ? 1 : 0;
    }
  });
  const auto total = static_cast<double>(std::reduce(right.begin(), right.end()));
  return {count > 0 ? std::optional(total / static_cast<double>(count)) : std::nullopt, count,
          read.skipped};
}

EmbeddingScore score_word_pairs(const Embeddings& embeddings, const std::filesystem::path& pairs) {
  const Questions read = read_questions(embeddings, pairs, 2, true);
  const Index count = std::ssize(read.ratings);
  const Tensor both =
      gather(normalize_rows(embeddings.vectors()), view<Index>(read.words, {count, 2}));
  const Tensor cosines = cast(sum(slice(both, 1, 0, 1) * slice(both, 1, 1, 2), 2), DType::kF64);
  const double correlation =
      cosine_similarity(ranks_of(cosines.values<double>()), ranks_of(read.ratings)).item();
  return {count > 1 ? std::optional(correlation) : std::nullopt, count, read.skipped};
}

}  // namespace molweave
