// The numbers in a column, however its decimal mark is written.
#pragma once

#include <optional>
#include <string>

#include "molweave/io/detail/records.h"

namespace molweave::detail {

/// Whether a cell says that there is no value: blank, "NA", "n.d." and the like.
bool is_missing(std::string_view cell);

/// The text after any "<", ">=" or the like.
std::string_view without_relation(std::string_view cell);

class NumberFormat {
 public:
  /// With the decimal mark given, or else as the cells in `records` show it.
  NumberFormat(const Records& records, Index column, std::optional<char> delimiter,
               std::optional<char> mark);

  bool has_decimal_commas() const { return mark_ == ','; }
  std::optional<double> read(std::string_view text) const;
  /// Why read() gives nothing, to follow the text in a message.
  static std::string_view fault(std::string_view text);

 private:
  char mark_ = '.';
};

}  // namespace molweave::detail
