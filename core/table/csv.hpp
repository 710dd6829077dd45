// CSV as text, before its cells have a meaning.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gaintune {

/// As UTF-8, with no byte-order mark. Throws InputError.
std::string read_text(const std::filesystem::path& file);

/// The rows that are not empty.
class Cells {
 public:
  /// Throws InputError for a quotation that never ends, unless it stops at `most_rows`.
  Cells(std::string_view text, char separator, size_t most_rows = SIZE_MAX);

  size_t rows() const { return rows_.size(); }
  size_t width(size_t row) const { return rows_[row].width; }
  /// Where it begins in the file, from 1.
  int64_t line(size_t row) const { return rows_[row].line; }
  /// Without the spaces round it; empty past the row's end.
  std::string_view at(size_t row, size_t column) const;

 private:
  struct Row {
    uint32_t first, width, line;
  };

  void add_cell(std::string_view cell);
  void end_row();

  std::string text_;
  std::vector<uint32_t> ends_{0};  ///< Of the cells in `text_`.
  std::vector<Row> rows_;
  Row row_{0, 0, 1};  ///< Being read.
  uint32_t line_ = 1;
};

/// Quoted if it must be, and marked so that a spreadsheet takes it for text, not a formula.
std::string csv_text(std::string_view text);

}  // namespace gaintune
