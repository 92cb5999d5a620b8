// Cuts one record's text into cells, which go to the last row of `records`.
#pragma once

#include "molweave/io/detail/records.h"

namespace molweave::detail {

enum class Quoting : std::uint8_t {
  kSound,
  kOpen,   // The text ends inside quotes; the cell may go on in the next line.
  kStray,  // A cell starts with a quote but does not end with one.
};

/// As RFC 4180. A cell whose quoting is not sound is taken literally.
Quoting split_delimited(std::string_view text, char delimiter, Records& records);

/// At most `fields` fields set off by runs of white space; the last takes the rest of the line.
/// A field may be in quotes. A CXSMILES block stays with its SMILES.
void split_list_line(std::string_view text, Index fields, Records& records);

}  // namespace molweave::detail
