// A frame of XYZ: the number of atoms, a comment, and a line for each atom. In extended XYZ, the
// comment's Properties names the columns of those lines.
#include <algorithm>
#include <charconv>
#include <map>

#include "check_limit.h"
#include "geometry.h"

namespace molweave::detail {
namespace {

std::vector<std::string_view> words_of(std::string_view text, std::string_view gaps) {
  std::vector<std::string_view> words;
  for (std::size_t begin = 0; (begin = text.find_first_not_of(gaps, begin)) != std::string::npos;) {
    words.push_back(text.substr(begin, text.find_first_of(gaps, begin) - begin));
    begin += words.back().size();
  }
  return words;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

template <class Number>
std::optional<Number> number_in(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

std::string in_lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter;
  return result;
}

// `comment` is in lower case and starts with a space.
std::optional<std::string_view> value_of(std::string_view comment, std::string_view key) {
  const std::size_t at = comment.find(fmt::format(" {}=", key));
  if (at == std::string::npos) return std::nullopt;
  const std::string_view rest = comment.substr(at + key.size() + 2);
  const bool enclosed = rest.find_first_of("\"'[{") == 0;
  return enclosed ? rest.substr(1, rest.find_first_of("\"']}", 1) - 1)
                  : rest.substr(0, rest.find(' '));
}

struct Columns {
  Index element = 0;
  Index position = 1;
};

Columns columns_of(std::string_view line) {
  std::string comment;  // With one space before each word, but none beside "=".
  for (const std::string_view word : words_of(line, " \t")) {
    if (!word.starts_with('=') && !comment.ends_with('=')) comment += ' ';
    comment += in_lower_case(word);
  }
  if (value_of(comment, "lattice") &&
      value_of(comment, "pbc").value_or("t").find_first_of("t1") != std::string::npos) {
    throw InvalidArgument("the structure is periodic, and models take isolated molecules");
  }
  const std::optional<std::string_view> properties = value_of(comment, "properties");
  if (!properties) return {};
  const std::vector<std::string_view> parts = words_of(*properties, ":");
  std::map<std::string_view, Index> starts;
  Index next = 0;
  for (std::size_t i = 0; i + 2 < parts.size(); i += 3) {
    starts.emplace(parts[i], next);
    next += number_in<std::uint16_t>(parts[i + 2]).value_or(0);
  }
  const std::string_view element = starts.contains("species") ? "species" : "z";
  if (!starts.contains(element) || !starts.contains("pos"))
    throw InvalidArgument("Properties names no species or no pos");
  return {starts[element], starts["pos"]};
}

std::uint8_t element_named(std::string_view word, Index atom) {
  static const std::map<std::string, std::uint8_t> kNumbers = [] {
    std::map<std::string, std::uint8_t> numbers;
    for (std::uint8_t number = 1; number < kElements; ++number) {
      numbers[in_lower_case(element_symbol(number))] = numbers[std::to_string(number)] = number;
    }
    return numbers;
  }();
  const auto found = kNumbers.find(in_lower_case(word));
  if (found == kNumbers.end())
    fail<InvalidArgument>("atom {}: \"{:.20}\" is not an element", atom, word);
  return found->second;
}

}  // namespace

Molecule parse_xyz(std::string_view text, const MoleculeLimits& limits) {
  const std::vector<std::string_view> first = words_of(take_line(text), " \t");
  const Index count = first.size() == 1 ? number_in<Index>(first.front()).value_or(0) : 0;
  if (count < 1) throw InvalidArgument("the first line is not a number of atoms");
  check_limit("atoms", count, limits.atoms);
  const Columns columns = columns_of(take_line(text));

  Molecule molecule;
  Index lines = 0;
  while (!text.empty()) {
    const std::vector<std::string_view> words = words_of(take_line(text), " \t");
    if (words.empty() || ++lines > count) continue;
    if (std::ssize(words) < std::max(columns.element + 1, columns.position + 3)) {
      fail<InvalidArgument>("atom {} lacks an element or a coordinate", lines);
    }
    molecule.atoms.push_back({.element = element_named(words[columns.element], lines)});
    Position& position = molecule.positions.emplace_back();
    for (Index axis = 0; axis < 3; ++axis) {
      const std::string_view word = words[columns.position + axis];
      const std::optional<double> x = number_in<double>(word);
      if (!x) fail<InvalidArgument>("atom {}: \"{:.20}\" is not a number", lines, word);
      position[axis] = static_cast<float>(*x);
    }
  }
  if (lines != count)
    fail<InvalidArgument>("{} atoms are declared and {} lines follow", count, lines);
  check_geometry(molecule);
  return molecule;
}

}  // namespace molweave::detail
