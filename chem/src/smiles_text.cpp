#include "molweave/chem/detail/smiles_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace molweave::detail {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Without any CXSMILES block.
std::string_view structure_of(std::string_view smiles) {
  const auto* gap =
      std::ranges::find_if(smiles, [](char letter) { return letter == ' ' || letter == '\t'; });
  return smiles.substr(0, gap - smiles.begin());
}

// The position of the first letter outside brackets that no SMILES has there.
std::size_t first_foreign_letter(std::string_view text) {
  constexpr std::string_view kLetters = "BCNOPSFIbcnops*0123456789%()=#$:~/\\.-<>";
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with('[')) {
      at = std::min(text.find(']', at), text.size());
    } else if (rest.starts_with("Cl") || rest.starts_with("Br")) {
      ++at;
    } else if (kLetters.find(text[at]) == kNowhere) {
      return at;
    }
  }
  return kNowhere;
}

// RDKit keeps a charge in 8 bits and a hydrogen count likewise, and lets them wrap.
bool has_huge_count(std::string_view structure) {
  bool in_brackets = false;
  for (std::size_t at = 0; at + 3 < structure.size(); ++at) {
    const char letter = structure[at];
    if (letter == '[' || letter == ']') in_brackets = letter == '[';
    if (in_brackets && (letter == '+' || letter == '-' || letter == 'H') &&
        std::ranges::all_of(structure.substr(at + 1, 3), is_digit)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::string screen_smiles(std::string_view smiles) {
  if (smiles.empty()) return "no SMILES";
  const auto* odd = std::ranges::find_if(
      smiles, [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte > '~'; });
  if (odd != smiles.end()) {
    return fmt::format("character {} is not plain ASCII", odd - smiles.begin() + 1);
  }
  const std::string_view structure = structure_of(smiles);
  std::string_view rest = smiles.substr(structure.size());
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  if (structure.empty() || !(rest.empty() || (rest.starts_with('|') && rest.ends_with('|')))) {
    return "a space inside the SMILES";
  }
  return has_huge_count(structure) ? "an impossible charge or hydrogen count" : "";
}

std::string diagnose_syntax(std::string_view smiles) {
  const std::string_view text = structure_of(smiles);
  if (const std::size_t at = first_foreign_letter(text); at != kNowhere) {
    return fmt::format("unexpected '{}' at character {}", text[at], at + 1);
  }
  int branches = 0;
  std::set<std::string_view> open_rings;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[') at = text.find(']', at);
    if (at == kNowhere) return "unclosed bracket";
    if (text[at] == '(') ++branches;
    if (text[at] == ')' && --branches < 0)
      return fmt::format("unmatched ')' at character {}", at + 1);
    if (text[at] == '%' || is_digit(text[at])) {
      const std::string_view label = text.substr(at, text[at] == '%' ? 3 : 1);
      if (open_rings.erase(label) == 0) open_rings.insert(label);
      at += label.size() - 1;
    }
  }
  if (branches > 0) return "unclosed parenthesis";
  return open_rings.empty() ? "invalid SMILES syntax" : "unclosed ring";
}

bool resembles_smiles(std::string_view text) {
  const std::string_view structure = structure_of(text);
  return structure.find_first_of("BCNOPSFIcnos[*") == 0 &&
         first_foreign_letter(structure) == kNowhere;
}

std::string without_atom_maps(std::string_view smiles) {
  const std::size_t length = structure_of(smiles).size();
  std::string result;
  std::size_t copied = 0;
  for (std::size_t colon = smiles.find(':'); colon < length; colon = smiles.find(':', colon + 1)) {
    const std::size_t end = smiles.find_first_not_of(kDigits, colon + 1);
    if (end == kNowhere || end == colon + 1 || smiles[end] != ']') continue;
    result.append(smiles.substr(copied, colon - copied));
    copied = end;
  }
  return result.append(smiles.substr(copied));
}

}  // namespace molweave::detail
