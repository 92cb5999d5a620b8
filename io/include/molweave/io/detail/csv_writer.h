// Formats rows of CSV.
#pragma once

#include <string>
#include <string_view>

#include "molweave/core/index.h"

namespace molweave::detail {

class CsvWriter {
 public:
  /// Unless `verbatim`, a cell that a spreadsheet would run as a formula gains an apostrophe.
  explicit CsvWriter(bool verbatim) : verbatim_(verbatim) {}

  void add(std::string_view cell);
  /// The shortest text that reads back as the same float.
  void add(float number);
  void end_row();

  const std::string& text() const { return text_; }
  Index guarded_cells() const { return guarded_cells_; }

 private:
  void start_cell();

  bool verbatim_;
  bool row_started_ = false;
  std::string text_;
  Index guarded_cells_ = 0;
};

}  // namespace molweave::detail
