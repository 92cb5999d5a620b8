#include "molweave/pipeline/embeddings.h"

#include <algorithm>
#include <cmath>

#include "molweave/core/detail/fail.h"
#include "molweave/core/detail/numbering.h"
#include "molweave/io/detail/cell_text.h"
#include "molweave/io/detail/files.h"
#include "molweave/io/detail/word_files.h"

namespace molweave {

using detail::fail;

struct Embeddings::State {
  detail::Numbering<std::string, std::hash<std::string>> words;
  Tensor vectors;
};

Embeddings::Embeddings(std::vector<std::string> words, Tensor vectors) {
  if (vectors.dtype() != DType::kF32 || vectors.rank() != 2 ||
      vectors.dim(0) != std::ssize(words) || vectors.dim(1) < 1) {
    fail<ShapeError>("Embeddings: {}{} is not an f32 row for each of {} words",
                     to_string(vectors.dtype()), to_string(vectors.shape()), words.size());
  }
  auto state = std::make_shared<State>();
  state->vectors = std::move(vectors);
  const Index width = state->vectors.dim(1);
  for (Index row = 0; row < std::ssize(words); ++row) {
    const auto refuse = [&](std::string_view cause) {
      fail<InvalidArgument>("word {}, {}, {}", row + 1, detail::in_quotes(words[row]), cause);
    };
    if (words[row].empty() || words[row].find_first_of(" \r\n") != std::string::npos)
      refuse("is not one word");
    if (state->words.number(words[row]) != row) refuse("is there twice");
    if (!std::ranges::all_of(state->vectors.values<float>().subspan(row * width, width),
                             [](float x) { return std::isfinite(x); })) {
      refuse("has a value that is not finite");
    }
  }
  state_ = std::move(state);
}

Embeddings Embeddings::load(const std::filesystem::path& path) {
  const std::string bytes = detail::read_unzipped(path);
  try {
    auto [words, vectors] = detail::decode_word_vectors(bytes);
    return {std::move(words), std::move(vectors)};
  } catch (const Error& error) {
    fail<FileError>("{}: {}", path.string(), error.what());
  }
}

void Embeddings::save(const std::filesystem::path& path) const {
  detail::write_word_vectors(path, words(), vectors());
}

const std::vector<std::string>& Embeddings::words() const { return state_->words.keys(); }

const Tensor& Embeddings::vectors() const { return state_->vectors; }

std::optional<Index> Embeddings::find(const std::string& word) const {
  return state_->words.find(word);
}

// In the order of the identifiers, so that no bit depends on the order of the atoms.
Embeddings::MoleculeVector Embeddings::of(const Molecule& molecule) const {
  const Index width = vectors().dim(1);
  MoleculeVector result{.values = std::vector<float>(width)};
  std::vector<std::uint32_t> ids = molecule.substructures;
  std::ranges::sort(ids);
  for (const std::uint32_t id : ids) {
    if (const std::optional<Index> row = find(std::to_string(id))) {
      std::ranges::transform(result.values, vectors().values<float>().subspan(*row * width),
                             result.values.begin(), std::plus());
    } else {
      ++result.unknown;
    }
  }
  return result;
}

}  // namespace molweave
