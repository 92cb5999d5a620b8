// Molecules' vectors, and the search for the nearest words or molecules.
#include <algorithm>
#include <map>

#include "molweave/core/detail/fail.h"
#include "molweave/core/shaping.h"
#include "molweave/io/detail/cell_text.h"
#include "molweave/io/detail/files.h"
#include "molweave/layers/embedding.h"
#include "molweave/pipeline/embed.h"
#include "table_stream.h"

namespace molweave {
namespace {

// Each molecule's vector, and then its number of unknown substructures.
std::vector<Prediction> vectors_of(const Embeddings& embeddings,
                                   std::span<const Molecule> molecules) {
  std::vector<Prediction> results;
  for (const Molecule& molecule : molecules) {
    auto [values, unknown] = embeddings.of(molecule);
    values.push_back(static_cast<float>(unknown));
    results.push_back(unknown < std::ssize(molecule.substructures)
                          ? Prediction{std::move(values)}
                          : Prediction{.error = "none of its substructures has a vector"});
  }
  return results;
}

// The best rows so far. Of equals, the first comes first.
class Ranking {
 public:
  explicit Ranking(Index count) : count_(count) {
    if (count < 1)
      detail::fail<InvalidArgument>("the number of matches is {}; expected at least 1", count);
  }

  void offer(float similarity, const std::function<std::vector<std::string>()>& cells) {
    if (std::ssize(best_) == count_ && !(similarity > best_.rbegin()->first)) return;
    best_.emplace(similarity, cells());
    if (std::ssize(best_) > count_) best_.erase(std::prev(best_.end()));
  }

  Matches under(std::vector<std::string> header) const {
    header.emplace_back("similarity");
    Matches matches = {std::move(header)};
    for (const auto& [similarity, cells] : best_)
      matches.emplace_back(cells).push_back(fmt::format("{:.4f}", similarity));
    return matches;
  }

 private:
  Index count_;
  std::multimap<float, std::vector<std::string>, std::greater<>> best_;
};

}  // namespace

StreamSummary embed_file(const Embeddings& embeddings, const std::filesystem::path& input,
                         const std::filesystem::path& output, const StreamOptions& options) {
  detail::check_distinct(output, input);
  detail::MoleculeTable table(input, options.input);
  detail::RowJob job{
      .parsing = kMol2vecParsing,
      .compute =
          [&](const detail::ParsedRows& rows) { return vectors_of(embeddings, rows.molecules); },
      .columns = detail::numbered_columns("mol2vec_", embeddings.vectors().dim(1))};
  job.columns.emplace_back("unknown_substructures");
  return write_vectors(table, job, output, options, /*extras=*/1);
}

Matches similar_words(const Embeddings& embeddings, const std::string& word, Index count) {
  Ranking ranking(count);
  const std::optional<Index> own = embeddings.find(word);
  if (!own)
    detail::fail<Error>("{} has no vector; to search for a molecule, give a library",
                        detail::in_quotes(word));
  const Tensor cosines =
      cosine_similarity(embeddings.vectors(), slice(embeddings.vectors(), 0, *own, *own + 1));
  for (Index row = 0; row < cosines.size(); ++row) {
    if (row != *own)
      ranking.offer(cosines.values<float>()[row],
                    [&] { return std::vector{embeddings.words()[row]}; });
  }
  return ranking.under({"word"});
}

Matches similar_molecules(const Embeddings& embeddings, std::string_view smiles,
                          const std::filesystem::path& library, Index count,
                          const StreamOptions& options) {
  Ranking ranking(count);
  const auto as_row = [](const Prediction& result) {
    const std::span<const float> vector(result.values.data(), result.values.size() - 1);
    return view(vector, {1, std::ssize(vector)});
  };
  detail::ParsedRows query = detail::parse_texts({&smiles, 1}, kMol2vecParsing);
  query.take_results(vectors_of(embeddings, query.molecules));
  if (!query.results.front().ok())
    detail::fail<Error>("the query: {}", query.results.front().error);

  detail::MoleculeTable table(library, options.input);
  std::vector<std::string> header = table.columns();
  if (table.gains_smiles()) header.emplace_back("smiles");
  const StreamSummary summary =
      stream_blocks(table, kMol2vecParsing, options, [&](detail::Block& block) {
        block.rows.take_results(vectors_of(embeddings, block.rows.molecules));
        return [&] {
          for (Index row = 0; row < block.records.size(); ++row) {
            if (!block.rows.results[row].ok()) continue;
            const double cosine =
                cosine_similarity(as_row(query.results.front()), as_row(block.rows.results[row]))
                    .item();
            ranking.offer(static_cast<float>(cosine), [&] {
              std::vector<std::string> cells;
              for (Index column = 0; column < std::ssize(table.columns()); ++column)
                cells.emplace_back(block.records.cell(row, column));
              if (table.gains_smiles()) cells.push_back(block.rows.smiles[row]);
              return cells;
            });
          }
        };
      });
  table.say(fmt::format("searched {} of {} rows; {} failed", summary.rows - summary.failed_rows,
                        summary.rows, summary.failed_rows));
  return ranking.under(std::move(header));
}

}  // namespace molweave
