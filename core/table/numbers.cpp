#include "core/table/numbers.hpp"

#include <fmt/core.h>

#include <charconv>
#include <string>

#include "gaintune/value.hpp"

namespace gaintune {
namespace {

constexpr size_t longest_number = 400;
constexpr const char* digits = "0123456789";

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// With a plain minus, and a space for each mark that can only part thousands.
std::string in_ascii(std::string_view spelling) {
  std::string text(spelling.substr(spelling.starts_with('\'') ? 1 : 0));
  if (text.starts_with('+')) text.erase(0, 1);
  if (text.find_first_not_of("0123456789.,e-") == std::string::npos) return text;
  for (const auto& [from, to] : {std::pair<std::string_view, const char*>{"\u2212", "-"},
                                 {"\u00a0", " "},
                                 {"\u202f", " "},
                                 {"\u2009", " "},
                                 {"\u2019", " "},
                                 {"'", " "}}) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos;)
      text.replace(at, from.size(), to);
  }
  return text;
}

/// Strictly, with that decimal mark. Thousands must be parted in threes.
std::optional<double> read_with(std::string text, char mark) {
  const size_t sign = text.starts_with('-') ? 1 : 0;
  size_t end = std::min(text.find_first_not_of(digits, sign), text.size());
  const bool may_be_parted = end > sign && end <= sign + 3 && text[sign] != '0';
  while (may_be_parted && (text[end] == other_mark(mark) || text[end] == ' ')) {
    text.erase(end, 1);
    end += 3;
    if (std::min(text.find_first_not_of(digits, sign), text.size()) != end) return std::nullopt;
    if (text[end] == 'e' || text[end] == 'E') return std::nullopt;
  }
  if (text[end] == other_mark(mark)) return std::nullopt;
  if (text[end] == mark) text[end] = '.';
  double value = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), value);
  if (read.ec != std::errc() || read.ptr != text.data() + text.size()) return std::nullopt;
  return value;
}

struct Readings {
  explicit Readings(std::string_view spelling) {
    if (spelling.size() > longest_number) return;
    const std::string text = in_ascii(spelling);
    by_point = read_with(text, '.');
    by_comma = read_with(text, ',');
  }

  std::optional<double> by_point, by_comma;
};

}  // namespace

char mark_shown_by(std::string_view text) {
  const Readings readings(text);
  if (readings.by_point.has_value() == readings.by_comma.has_value()) return 0;
  return readings.by_point ? '.' : ',';
}

std::optional<double> read_number(std::string_view text, char mark) {
  const auto [by_point, by_comma] = Readings(text);
  if (!by_point || !by_comma) return by_point ? by_point : by_comma;
  if (mark == 0 && *by_point != *by_comma && !std::isnan(*by_point)) {
    throw InputError(fmt::format("\"{}\" could be {} or {}", text, *by_point, *by_comma));
  }
  return mark == ',' ? by_comma : by_point;
}

}  // namespace gaintune
