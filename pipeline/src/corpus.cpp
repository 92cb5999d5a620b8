#include "corpus.h"

#include <algorithm>
#include <numeric>

#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/numbering.h"
#include "molweave/io/detail/word_files.h"
#include "table_stream.h"

namespace molweave::detail {
namespace {

// As read_words() does.
void read_tokens(const std::filesystem::path& path, const EmbedOptions& options,
                 const std::function<void(const std::string&)>& visit) {
  const auto count_losses = [&](std::string_view what, Index count) {
    if (count > 0 && options.input.on_message)
      options.input.on_message(fmt::format("{} left out: {}", what, count));
  };
  if (options.tokens == Tokens::kWords) {
    if (!options.input.smiles_columns.empty())
      throw InvalidArgument("a column of SMILES needs --tokens morgan");
    return count_losses(fmt::format("words of over {} bytes", kMostWordBytes),
                        read_words(path, visit, options.input.file));
  }
  MoleculeTable table(path, options.input);
  const StreamSummary summary = stream_blocks(table, kMol2vecParsing, {}, [&](Block& block) {
    return [&] {
      for (const Molecule& molecule : block.rows.molecules) {
        for (const std::uint32_t id : molecule.substructures) visit(std::to_string(id));
        visit("");
      }
    };
  });
  count_losses("rows that failed and are", summary.failed_rows);
}

}  // namespace

Corpus::Corpus(const std::filesystem::path& path, const EmbedOptions& options) {
  Numbering<std::string, std::hash<std::string>> seen;
  std::vector<Index> counts;
  std::vector<Id> pending;
  const auto flush = [&] {
    file_.append(std::as_bytes(std::span(pending)));
    size_ += std::ssize(pending);
    pending.clear();
  };
  read_tokens(path, options, [&](const std::string& token) {
    const Id number = pending.emplace_back(token.empty() ? kSentenceEnd : seen.number(token));
    if (number == std::ssize(counts)) counts.push_back(0);
    if (number != kSentenceEnd) ++counts[number];
    if (pending.size() == 1 << 16) flush();
  });
  flush();

  std::vector<Id> order(counts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Id number) { return counts[number]; });
  ranks_.resize(order.size());
  for (Id rank = 0; rank < std::ssize(order); ++rank) {
    ranks_[order[rank]] = rank;
    if (counts[order[rank]] < options.min_count) continue;
    words_.push_back(seen.keys()[order[rank]]);
    counts_.push_back(counts[order[rank]]);
  }
  if (words_.size() < 2) {
    fail<FileError>(
        "{}: {} of its {} different tokens occur {} times or more, which is too few; lower "
        "--min-count",
        path.string(), words_.size(), counts.size(), options.min_count);
  }
}

std::vector<Id> Corpus::read(Index first, Index count) const {
  std::vector<Id> tokens(std::min(count, size_ - first));
  file_.read(first * Index{sizeof(Id)}, std::as_writable_bytes(std::span(tokens)));
  for (Id& token : tokens) token = token == kSentenceEnd ? token : ranks_[token];
  std::erase_if(tokens, [&](Id token) { return token >= std::ssize(words_); });
  return tokens;
}

}  // namespace molweave::detail
