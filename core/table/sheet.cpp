#include "core/table/sheet.hpp"

#include <fmt/core.h>

#include <set>

#include "core/table/numbers.hpp"

namespace gaintune {
namespace {

constexpr size_t most_above_header = 100;
constexpr size_t most_bytes_to_header = size_t{1} << 20U;
constexpr size_t most_columns = 5000;
constexpr size_t most_remarks = 20;

/// "# Rise time (s)" becomes "rise_time".
std::string key_of(std::string_view heading) {
  heading.remove_prefix(std::min(heading.find_first_not_of("#% "), heading.size()));
  if (heading.ends_with(')') || heading.ends_with(']'))
    heading = heading.substr(0, heading.find_first_of("(["));
  std::string key = lower_case(std::string(heading.substr(0, 200)));
  key.resize(key.find_last_not_of(" :") + 1);
  std::ranges::replace_if(
      key, [](char c) { return c == ' ' || c == '-' || c == '\n'; }, '_');
  return key;
}

using Keys = std::multimap<std::string, size_t>;

Keys keys_in(const Cells& cells, size_t row) {
  Keys keys;
  for (size_t i = 0; i < std::min(cells.width(row), most_columns); ++i)
    keys.emplace(key_of(cells.at(row, i)), i);
  return keys;
}

/// Each column takes the first of its headings that no earlier column has taken.
std::map<std::string, size_t> places_in(Keys keys, const std::vector<Column>& columns) {
  std::map<std::string, size_t> places;
  for (const Column& column : columns) {
    for (const std::string& heading : column.headings) {
      const auto found = keys.find(key_of(heading));
      if (found == keys.end()) continue;
      places[column.name] = found->second;
      keys.erase(found);
      break;
    }
  }
  return places;
}

Names headings_in(const Cells& cells, size_t row) {
  Names headings;
  for (size_t i = 0; i < std::min<size_t>(cells.width(row), 40); ++i)
    headings.emplace_back(cells.at(row, i).substr(0, 40));
  return headings;
}

}  // namespace

void Remarks::add(int64_t row, const std::string& text) {
  add(fmt::format("row {}: {}", row, text));
}

void Remarks::add(std::string text) {
  if (++count_ <= most_remarks) shown_.push_back(std::move(text));
}

Names Remarks::lines() const {
  Names lines = shown_;
  if (count_ > most_remarks) lines.push_back(fmt::format("and {} more", count_ - most_remarks));
  return lines;
}

void Remarks::refuse_any(const std::string& heading) const {
  std::string text = heading;
  for (const std::string& line : lines()) text += "\n  " + line;
  if (!empty()) throw InputError(text);
}

bool is_missing(std::string_view cell) {
  static const Names words{"", "-", "na", "n/a", "#n/a", "<na>", "null", "none"};
  return cell.size() <= 4 && std::ranges::count(words, lower_case(std::string(cell))) > 0;
}

Sheet::Layout Sheet::find_layout(std::string_view text, const std::vector<Column>& columns) {
  Layout best{};
  std::pair<size_t, size_t> most_found{0, 0};  // of the required columns, and then of any cells
  std::string complaint;
  for (const char separator : {';', ',', '\t', '|'}) {
    const Cells cells(text.substr(0, most_bytes_to_header), separator, most_above_header + 1);
    for (size_t row = 0; row < cells.rows(); ++row) {
      const auto places = places_in(keys_in(cells, row), columns);
      Names lacking;
      for (const Column& column : columns) {
        if (column.required && !places.contains(column.name)) lacking.push_back(column.name);
      }
      const std::pair found(columns.size() + 1 - lacking.size(), cells.width(row));
      if (found <= most_found || (found.first == most_found.first && separator == best.separator))
        continue;
      most_found = found;
      best = {separator, row};
      complaint = lacking.empty()
                      ? ""
                      : fmt::format("no column is headed {}; row {} has: {}", listed(lacking),
                                    cells.line(row), listed(headings_in(cells, row)));
    }
  }
  if (most_found.first == 0) throw InputError("is empty");
  if (!complaint.empty()) throw InputError(complaint);
  if (most_found.second > most_columns)
    throw InputError(fmt::format("a table may have {} columns at most", most_columns));
  return best;
}

Sheet::Sheet(std::string_view text, const std::vector<Column>& columns, char mark)
    : Sheet(text, columns, mark, find_layout(text, columns)) {}

Sheet::Sheet(std::string_view text, const std::vector<Column>& columns, char mark, Layout layout)
    : cells_(text, layout.separator), layout_(layout), mark_(mark) {
  const size_t header = layout.header;

  const Keys keys = keys_in(cells_, header);
  places_ = places_in(keys, columns);
  std::set<size_t> taken;
  for (const Column& column : columns) {
    if (!has(column.name)) continue;
    const size_t place = places_[column.name];
    if (keys.count(key_of(cells_.at(header, place))) > 1)
      throw InputError(fmt::format("two columns are headed {}", column.name));
    taken.insert(place);
    if (column.required) least_width_ = std::max(least_width_, place + 1);
  }
  for (size_t i = 0; i < cells_.width(header); ++i) {
    if (!taken.contains(i) && !cells_.at(header, i).empty())
      unused_.emplace_back(cells_.at(header, i));
  }
  for (size_t row = header + 1; row < cells_.rows(); ++row) {
    const auto as_header = [&](size_t i) { return cells_.at(row, i) == cells_.at(header, i); };
    const bool comment = cells_.at(row, 0).starts_with("# ") || cells_.at(row, 0) == "#";
    if (!comment && !std::ranges::all_of(taken, as_header)) rows_.push_back(row);
  }
  if (rows_.empty()) throw InputError("has a header, and no rows");
  if (mark_ == 0) mark_ = find_mark(columns);
}

char Sheet::find_mark(const std::vector<Column>& columns) const {
  std::set<char> shown;
  bool any_comma = false;
  for (const Column& column : columns) {
    if (!column.numeric) continue;
    for (const size_t row : rows_) {
      const std::string_view cell = text(row, column.name);
      const bool comma = cell.find(',') != std::string_view::npos;
      any_comma |= comma;
      if (comma || !shown.contains('.')) shown.insert(mark_shown_by(cell));
    }
  }
  shown.erase(0);
  if (shown.size() == 1) return *shown.begin();
  // Semicolons are what a spreadsheet writes where the decimal mark is a comma.
  return !any_comma && layout_.separator != ';' ? '.' : '\0';
}

bool Sheet::is_note(size_t row) const {
  size_t filled = 0;
  for (size_t i = 0; i < cells_.width(row); ++i) {
    const std::string_view cell = cells_.at(row, i);
    if (read_number(cell, '.')) return false;
    filled += cell.empty() ? 0 : 1;
  }
  const bool footnote = filled == 1 && !cells_.at(row, 0).empty();
  const bool units = row == layout_.header + 1 && rows_.size() > 1;
  return cells_.width(layout_.header) > 1 && (footnote || units);
}

void Sheet::check_width(size_t row) const {
  const size_t headed = cells_.width(layout_.header);
  size_t filled = cells_.width(row);
  while (cells_.at(row, filled - 1).empty()) --filled;
  if (filled <= headed && cells_.width(row) >= least_width_) return;
  throw InputError(fmt::format(
      "has {} cells, and the header has {}{}", cells_.width(row), headed,
      filled > headed && layout_.separator == ',' ? "; a decimal comma needs quotes" : ""));
}

std::string_view Sheet::text(size_t row, const std::string& column) const {
  const auto place = places_.find(column);
  return place == places_.end() ? "" : cells_.at(row, place->second);
}

double Sheet::number(size_t row, const std::string& column) const {
  const std::string_view cell = text(row, column);
  try {
    if (const auto number = read_number(cell, mark_)) return *number;
  } catch (const InputError& doubt) {
    throw InputError(
        fmt::format(R"({}: {}; give --decimal "." or --decimal ",")", column, doubt.what()));
  }
  throw InputError(cell.empty() ? column + " is empty"
                                : fmt::format("{}: \"{:.40}\" is not a number", column, cell));
}

}  // namespace gaintune
