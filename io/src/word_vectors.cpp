// Both formats start with a line "words width". Then each word is followed by a space and its
// vector: as decimal numbers, or as little-endian f32. A line end follows, which some binary files
// leave out.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "molweave/core/detail/fail.h"
#include "molweave/io/detail/cell_text.h"
#include "molweave/io/detail/files.h"
#include "molweave/io/detail/word_files.h"

namespace molweave::detail {
namespace {

void drop_leading(std::string_view& bytes, std::string_view gaps) {
  bytes.remove_prefix(std::min(bytes.find_first_not_of(gaps), bytes.size()));
}

// Reads a line that holds just these numbers. If it does not, `bytes` stays as it was.
template <class Number>
bool take_line_of(std::span<Number> numbers, std::string_view& bytes) {
  std::string_view rest = bytes;
  for (Number& number : numbers) {
    std::conditional_t<std::is_integral_v<Number>, Number, double> wide = 0;  // Tiny ones become 0.
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), wide);
    if (error != std::errc()) return false;
    number = static_cast<Number>(wide);
    rest.remove_prefix(end - rest.data());
    if (rest.find_first_of(" \t\r\n") != 0 && !rest.empty()) return false;
    drop_leading(rest, " \t");
  }
  if (rest.starts_with('\r')) rest.remove_prefix(1);
  if (!rest.starts_with('\n')) return false;  // So a last number that was cut short is noticed.
  bytes = rest.substr(1);
  return true;
}

// Returns why the rows are not in that format; empty if they are.
std::string read_rows(std::string_view bytes, bool as_text, WordVectors& result) {
  const Index width = result.vectors.dim(1);
  result.words.clear();
  for (Index row = 0; row < result.vectors.dim(0); ++row) {
    const std::span<float> vector =
        result.vectors.mutable_values<float>().subspan(row * width, width);
    drop_leading(bytes, "\r\n");
    const std::size_t space = bytes.find(' ');
    if (space == std::string::npos)
      return fmt::format("the file ends after {} of {} words", row, result.vectors.dim(0));
    const std::string& word = result.words.emplace_back(bytes.substr(0, space));
    bytes.remove_prefix(space + 1);
    if (as_text ? !take_line_of(vector, bytes) : bytes.size() < vector.size_bytes()) {
      return fmt::format("word {}, {}, is not followed by {} numbers", row + 1, in_quotes(word),
                         width);
    }
    if (as_text) continue;
    std::memcpy(vector.data(), bytes.data(), vector.size_bytes());
    bytes.remove_prefix(vector.size_bytes());
  }
  return trimmed(bytes).empty() ? "" : "there are more words than the first line says";
}

}  // namespace

WordVectors decode_word_vectors(std::string_view bytes) {
  std::array<Index, 2> sizes{};
  if (!take_line_of<Index>(sizes, bytes) || sizes[0] < 0 || sizes[1] < 1) {
    throw FileError("not a file of word vectors: its first line must give their number and size");
  }
  const auto [count, width] = sizes;
  // A number takes two bytes at least.
  if (width > Index{1} << 20 || count > std::ssize(bytes) / (2 * width)) {
    fail<FileError>("the file is too short for {} words of {} numbers", count, width);
  }
  WordVectors result{.vectors = Tensor::uninitialized({count, width})};
  std::string fault = read_rows(bytes, true, result);
  // Floats are all but never made of the bytes of decimal numbers alone.
  const std::string_view first_vector = bytes.substr(std::min(bytes.find(' '), bytes.size()), 5);
  const bool printable = std::ranges::all_of(first_vector, [](char byte) {
    return std::string_view("0123456789+-.,eE \t\r\n").find(byte) != std::string::npos;
  });
  if (!fault.empty() && result.words.size() <= 1 && !printable)
    fault = read_rows(bytes, false, result);
  if (!fault.empty()) throw FileError(fault);
  return result;
}

void write_word_vectors(const std::filesystem::path& path, std::span<const std::string> words,
                        const Tensor& vectors) {
  const bool as_text = path.string().ends_with(".txt") || path.string().ends_with(".txt.gz");
  const Index width = vectors.dim(1);
  OutputFile file(path, OutputFile::Compression::kIfNamedGz);
  std::string bytes = fmt::format("{} {}\n", words.size(), width);
  for (std::size_t row = 0; row < words.size(); ++row) {
    const std::span<const float> vector = vectors.values<float>().subspan(row * width, width);
    bytes += words[row];
    if (as_text) {
      for (const float value : vector) fmt::format_to(std::back_inserter(bytes), " {}", value);
    } else {
      bytes.append(" ").append(reinterpret_cast<const char*>(vector.data()), vector.size_bytes());
    }
    bytes += '\n';
    if (bytes.size() > 1 << 20) file.write(std::exchange(bytes, {}));
  }
  file.write(bytes);
  file.commit();
}

}  // namespace molweave::detail
