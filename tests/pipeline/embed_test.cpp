#include <fmt/format.h>

#include "molweave/io/detail/files.h"
#include "molweave/molweave.h"
#include "support/files.h"
#include "support/molecules.h"
#include "support/tensors.h"

namespace molweave {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

class Embed : public testing::Test {
 protected:
  Embeddings loaded(std::string_view bytes) const {
    return Embeddings::load(scratch.write("vectors", bytes));
  }

  // Each sentence takes all its words from one of four topics, "a" to "d".
  std::filesystem::path topics() const {
    std::string text = "rare\n";
    for (Index word = 0; word < 60'000; ++word) {
      text += fmt::format("{:c}{}{}", static_cast<char>('a' + word / 10 % 4),
                          RandomKey().below(8, word), word % 10 == 9 ? "\r\n" : " \t");
    }
    return scratch.write("topics.txt", text);
  }

  Scratch scratch;
  const Embeddings compass{{"east", "North", "west", "south", "northeast", "é"},
                           tensor<float>({1, 0, 0, 1, -1, 0, 0, -1, 3, 3, 0.1F, -1e-9F}, {6, 2})};
};

TEST_F(Embed, LearnsWhichWordsGoTogether) {
  for (const bool racy : {false, true}) {
    std::optional<Embeddings> words;
    // On one thread the racy mode has no race for a sanitizer to find.
    with_threads(1, [&] {
      words = train_embeddings(topics(), {.width = 20, .sample = 0.01, .racy = racy});
    });
    EXPECT_EQ(words->words().size(), 32U);
    EXPECT_EQ(words->find("rare"), std::nullopt);
    const Matches nearest = similar_words(*words, "c3", 8);
    for (std::size_t rank = 1; rank <= 8; ++rank)
      EXPECT_EQ(nearest.at(rank).front().front() == 'c', rank < 8);
  }
}

TEST_F(Embed, RepeatsASeedOnAnyThreads) {
  const auto corpus = topics();
  EXPECT_TRUE(
      same_at_any_thread_count([&] { return train_embeddings(corpus, {.width = 8}).vectors(); }));
  EXPECT_THAT(train_embeddings(corpus, {.width = 8, .seed = 1}).vectors(),
              testing::Not(TensorEq(train_embeddings(corpus, {.width = 8}).vectors())));
}

TEST_F(Embed, ReadsAnyTextAndRejectsTooLittle) {
  const auto text = scratch.write(
      "text", "b caf\xe9 café " + std::string(1001, 'x') + std::string(17 << 20, ' ') + "a a a");
  EXPECT_THAT(train_embeddings(text, {.min_count = 1, .sample = 0}).words(),
              ElementsAre("a", "café", "b"));
  EXPECT_FAILS(train_embeddings(scratch.write("few", "a a b"), {.min_count = 2}), FileError,
               "lower --min-count");
  EXPECT_FAILS(train_embeddings(scratch.write("none", "")), FileError, "0 of its 0");
  EXPECT_FAILS(train_embeddings(scratch.write("lone", "a\nb\n"), {.min_count = 1}), FileError,
               "neighbour");
  EXPECT_FAILS(train_embeddings(text, {.negatives = 64}), InvalidArgument, "negatives is 64");
}

TEST_F(Embed, WritesAndReadsBothFormats) {
  for (const char* name : {"v.txt", "v.bin", "v.txt.gz", "v.bin.gz"}) {
    compass.save(scratch / name);
    const Embeddings back = Embeddings::load(scratch / name);
    EXPECT_EQ(back.words(), compass.words());
    EXPECT_THAT(back.vectors(), TensorEq(compass.vectors()));
  }
  EXPECT_THAT(detail::read_file(scratch / "v.txt"),
              testing::StartsWith("6 2\neast 1 0\nNorth 0 1\n"));
  EXPECT_THAT(detail::read_file(scratch / "v.bin"),
              testing::StartsWith("6 2\neast \0\0\x80\x3f\0\0\0\0\nNorth "s));
  for (const std::string& bytes : {"2 1\na \0\0\x80\x3f"
                                   "b \0\0\0\x40"s,
                                   "2 1 \r\na 1.0 \r\nb 2e0\r\n\r\n"s}) {
    EXPECT_THAT(loaded(bytes).vectors(), TensorEq(tensor<float>({1, 2}, {2, 1})));
  }
}

TEST_F(Embed, RefusesDamagedVectors) {
  for (const auto& damaged : std::vector<std::pair<std::string, std::string>>{
           {"", "not a file of word vectors"},
           {"the 0.1 0.2\n", "not a file of word vectors"},
           {"9999999999 300\na 1\n", "too short"},
           {"2 1\nalpha 1\n", "ends after 1 of 2"},
           {"1 2\na 1.5 2.2", "is not followed by 2 numbers"},
           {"1 1\na 1,25\n", "is not followed by 1 numbers"},
           {"1 1\na 1\nb 2\n", "more words"},
           {"2 1\na 1\na 2\n", "twice"},
           {"1 1\na nan\n", "not finite"},
           {"1 2\na \0\0\x80\x3f\0"s, "is not followed by 2 numbers"}}) {
    EXPECT_FAILS(loaded(damaged.first), FileError, damaged.second) << damaged.first;
  }
}

TEST_F(Embed, ScoresAnalogiesAndPairs) {
  const EmbeddingScore analogies = score_analogies(
      compass,
      scratch.write(
          "q", ": turns\nEast west north SOUTH\neast west north northeast\neast west up down\n"));
  EXPECT_EQ(std::tuple(analogies.score, analogies.asked, analogies.skipped), std::tuple(0.5, 2, 1));
  // The ranks are 1, 2, 3 against 1, 2.5, 2.5.
  const EmbeddingScore pairs = score_word_pairs(
      compass, scratch.write("p", "# a b\neast\twest\t1\neast north 5\neast northeast 5\n"));
  EXPECT_NEAR(pairs.score.value(), std::sqrt(0.75), 1e-12);
  EXPECT_EQ(score_analogies(compass, scratch.write("q", "")).score, std::nullopt);
  EXPECT_EQ(score_word_pairs(compass, scratch / "q").score, std::nullopt);
  EXPECT_FAILS(score_word_pairs(compass, scratch.write("p", "a b c\n")), FileError,
               "two words and a rating");
}

TEST_F(Embed, SumsAMoleculesSubstructuresAndCountsTheUnknown) {
  // RDKit's identifiers of CH3 and of OH.
  const Embeddings groups({"2246728737", "864662311"}, tensor<float>({1, 0, 0, 10}, {2, 2}));
  const auto library = scratch.write("in.smi", "CC(C)O a\n[Xe] b\nCC c\n");
  EXPECT_EQ(embed_file(groups, library, scratch / "out.csv").failed_rows, 1);
  const Rows rows = read_rows(scratch / "out.csv");
  EXPECT_THAT(rows.at(0), ElementsAre("smiles", "name", "mol2vec_0", "mol2vec_1",
                                      "unknown_substructures", "status"));
  EXPECT_THAT(rows.at(1), ElementsAre("CC(C)O", "a", "2", "10", "5", "ok"));
  EXPECT_EQ(similar_molecules(groups, "CCC", library, 5), (Matches{{"smiles", "name", "similarity"},
                                                                   {"CC", "c", "1.0000"},
                                                                   {"CC(C)O", "a", "0.1961"}}));
  EXPECT_FAILS(similar_molecules(groups, "C1", library, 5), Error, "the query: cannot parse");
  EXPECT_FAILS(similar_words(groups, "CCO", 5), Error, "has no vector");
}

TEST_F(Embed, TrainsOnMolecules) {
  const Embeddings vectors = train_embeddings(scratch.write("toy.csv", toy_table()),
                                              {.tokens = Tokens::kMorgan, .width = 8});
  EXPECT_EQ(vectors.words().front(), "2245384272");  // CH2 in a chain.
  EXPECT_EQ(vectors.of(parse_molecule("CCCCO", kMol2vecParsing).molecule).unknown, 0);
  EXPECT_EQ(vectors.of(parse_molecule("ClCCCN", kMol2vecParsing).molecule).values,
            vectors.of(parse_molecule("NCCCCl", kMol2vecParsing).molecule).values);
}

}  // namespace
}  // namespace molweave
