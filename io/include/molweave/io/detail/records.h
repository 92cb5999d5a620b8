// Rows of text cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "molweave/core/index.h"

namespace molweave::detail {

/// Many rows in three flat arrays, so that reading one allocates nothing. Rows may be ragged.
class Records {
 public:
  Index size() const { return std::ssize(rows_); }
  /// The line of the file on which a row starts, from 1.
  Index line(Index row) const { return rows_[row].line; }
  Index width(Index row) const { return end_cell(row) - rows_[row].first_cell; }

  /// Empty past the row's last cell. Valid until the records change.
  std::string_view cell(Index row, Index column) const {
    if (column >= width(row)) return {};
    const Index number = rows_[row].first_cell + column;
    return std::string_view(text_).substr(bounds_[number], bounds_[number + 1] - bounds_[number]);
  }

  void start_row(Index line) { rows_.push_back({line, cell_count()}); }
  void add_cell(std::string_view text) { bounds_.push_back(text_.append(text).size()); }

  void add_row(const Records& other, Index row) {
    start_row(other.line(row));
    for (Index column = 0; column < other.width(row); ++column) add_cell(other.cell(row, column));
  }

  void drop_last_row() {
    bounds_.resize(rows_.back().first_cell + 1);
    text_.resize(bounds_.back());
    rows_.pop_back();
  }

 private:
  struct Row {
    Index line;
    Index first_cell;
  };

  Index cell_count() const { return std::ssize(bounds_) - 1; }
  Index end_cell(Index row) const {
    return row + 1 < size() ? rows_[row + 1].first_cell : cell_count();
  }

  std::string text_;
  std::vector<std::size_t> bounds_ = {0};
  std::vector<Row> rows_;
};

}  // namespace molweave::detail
