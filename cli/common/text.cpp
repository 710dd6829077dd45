#include "cli/common/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <sstream>

#include "core/posix/descriptor.hpp"

namespace gaintune {
namespace {

/// One long cell must not pad every other row to its length.
constexpr size_t widest_column = 80;

/// In characters of UTF-8.
size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xc0U) != 0x80U; });
}

}  // namespace

void show(std::string_view text) {
  const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size();
  if ((!written || std::fflush(stdout) != 0) && errno != EPIPE)
    throw_errno("cannot write the output");
}

void say(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void complain(const std::string& message) {
  std::string text = "gaintune: ";
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) text += printable(line) + '\n';
  say(text);
}

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

std::string duration_text(double seconds) {
  const auto whole = static_cast<int64_t>(std::ceil(seconds));
  if (whole < 120) return fmt::format("{} s", whole);
  const int64_t minutes = (whole + 30) / 60;
  return minutes < 120 ? fmt::format("{} min", minutes)
                       : fmt::format("{} h {} min", minutes / 60, minutes % 60);
}

std::string aligned(const Rows& rows, std::string_view indent) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    // A row's last cell may run on past the columns of longer rows.
    for (size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(width_of(row[i]), widest_column));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) {
      line += printable(row[i]);
      if (i + 1 < row.size())
        line.append(widths[i] + 2 - std::min(widths[i], width_of(row[i])), ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace gaintune
