// How a file of text is read, where molweave should not guess, and how much of it is too much.
#pragma once

#include <optional>
#include <string>

#include "molweave/core/index.h"

namespace molweave {

/// What is left unset is detected. Past a limit, reading throws FileError.
struct FileOptions {
  std::optional<char> delimiter;  ///< A space stands for runs of white space, as in a SMILES list.
  std::string encoding;           ///< A name that iconv knows, such as "CP1251".
  std::optional<char> decimal_mark;
  std::optional<Index> header_line;  ///< From 1; the lines above it are passed over. 0 for none.

  Index max_line_mb = 16;  ///< Also of a record that has several lines.
  Index max_columns = 20'000;
  /// Gzipped data may grow to this many times its size, or that of one MiB if it is smaller.
  Index max_expansion = 200;
};

}  // namespace molweave
