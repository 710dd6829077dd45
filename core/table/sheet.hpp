// A CSV file as people save it: with any usual separator and decimal mark, titles above the header,
// and its names in any case and with units.
#pragma once

#include <map>

#include "core/table/csv.hpp"
#include "gaintune/value.hpp"

namespace gaintune {

struct Column {
  std::string name;
  Names headings;  ///< That it may go by, the likeliest first.
  bool required = true;
  bool numeric = true;
};

/// Complaints about a file's rows, of which the first few are shown.
class Remarks {
 public:
  void add(int64_t row, const std::string& text);
  void add(std::string text);
  bool empty() const { return count_ == 0; }
  Names lines() const;
  /// Throws InputError, with a line for each, unless there are none.
  void refuse_any(const std::string& heading) const;

 private:
  Names shown_;
  size_t count_ = 0;
};

/// Everything here throws InputError.
class Sheet {
 public:
  /// `mark` is the decimal mark, or 0 to go by what the numbers show.
  Sheet(std::string_view text, const std::vector<Column>& columns, char mark = 0);

  /// Those below the header, but for comments and repeats of the header.
  const std::vector<size_t>& rows() const { return rows_; }
  int64_t line(size_t row) const { return cells_.line(row); }
  bool has(const std::string& column) const { return places_.contains(column); }
  /// The headings that no column has taken.
  const Names& unused() const { return unused_; }

  /// It holds some words and no data, as a footnote does.
  bool is_note(size_t row) const;
  /// Refuses a row whose cells cannot be in their right columns.
  void check_width(size_t row) const;
  /// Empty for a column that the table lacks.
  std::string_view text(size_t row, const std::string& column) const;
  double number(size_t row, const std::string& column) const;

 private:
  struct Layout {
    char separator;
    size_t header;
  };

  Sheet(std::string_view text, const std::vector<Column>& columns, char mark, Layout layout);
  static Layout find_layout(std::string_view text, const std::vector<Column>& columns);
  char find_mark(const std::vector<Column>& columns) const;

  Cells cells_;
  Layout layout_;
  std::map<std::string, size_t> places_;
  size_t least_width_ = 0;
  Names unused_;
  std::vector<size_t> rows_;
  char mark_;
};

/// Whether a cell says that it has no value, as an empty one, NA and #N/A do.
bool is_missing(std::string_view cell);

}  // namespace gaintune
