#include "drivers/wire/dbc_scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "gaintune/value.hpp"

namespace gaintune {
namespace {

constexpr std::string_view dbc_keywords[] = {"BA_",          "SG_",
                                             "VAL_",         "BO_",
                                             "CM_",          "BA_DEF_",
                                             "BA_DEF_DEF_",  "BA_DEF_DEF_REL_",
                                             "BA_DEF_REL_",  "BA_DEF_SGTYPE_",
                                             "BA_REL_",      "BA_SGTYPE_",
                                             "BO_TX_BU_",    "BS_",
                                             "BU_",          "BU_BO_REL_",
                                             "BU_EV_REL_",   "BU_SG_REL_",
                                             "CAT_",         "CAT_DEF_",
                                             "ENVVAR_DATA_", "EV_",
                                             "EV_DATA_",     "FILTER",
                                             "NS_",          "NS_DESC_",
                                             "SGTYPE_",      "SGTYPE_VAL_",
                                             "SG_MUL_VAL_",  "SIGTYPE_VALTYPE_",
                                             "SIG_GROUP_",   "SIG_TYPE_REF_",
                                             "SIG_VALTYPE_", "VAL_TABLE_",
                                             "VERSION"};

constexpr std::string_view dbc_blanks = " \t";
constexpr std::string_view dbc_spaces = " \t\r\n";
constexpr std::string_view dbc_line_ends = "\r\n";
constexpr size_t longest_dbc_excerpt = 24;

bool is_dbc_digit(char c) { return c >= '0' && c <= '9'; }

bool is_dbc_letter(char c) {
  return is_dbc_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) > 127;
}

std::string_view past_any(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.size(), text.find_first_not_of(characters)));
}

std::string_view first_line_of(std::string_view text) {
  return text.substr(0, text.find_first_of(dbc_line_ends));
}

std::string_view first_word_of(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_dbc_letter)};
}

bool at_line_end(std::string_view text) {
  return text.empty() || text[0] == '\r' || text[0] == '\n' || text.starts_with("//");
}

bool is_dbc_keyword(std::string_view word) {
  return std::ranges::find(dbc_keywords, word) != std::end(dbc_keywords);
}

bool statement_is_next(std::string_view text) {
  text = past_any(text, dbc_spaces);
  return text.empty() || text.starts_with("//") || is_dbc_keyword(first_word_of(text));
}

bool semicolon_then_statement(std::string_view text) {
  text = past_any(text, dbc_spaces);
  return text.starts_with(';') && statement_is_next(text.substr(1));
}

bool quote_follows_on_line(std::string_view text) {
  const size_t found = text.find_first_of("\"\r\n");
  return found != std::string_view::npos && text[found] == '"';
}

}  // namespace

DbcScanner::DbcScanner(std::string_view text) : rest_(text), counted_to_(text.data()) {
  if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
}

std::string_view DbcScanner::keyword() {
  while (take(';')) continue;
  if (rest_.empty()) return {};
  for (; counted_to_ != rest_.data(); ++counted_to_) {
    if (counted_to_[0] == '\n' || (counted_to_[0] == '\r' && counted_to_[1] != '\n')) ++line_;
  }
  if (!is_dbc_keyword(first_word_of(rest_))) unexpected("a DBC keyword, such as BO_ or SG_");
  return word();
}

bool DbcScanner::at(char sign) {
  skip_space();
  return rest_.starts_with(sign);
}

bool DbcScanner::take(char sign) {
  if (!at(sign)) return false;
  rest_.remove_prefix(1);
  return true;
}

void DbcScanner::expect(char sign) {
  if (!take(sign)) unexpected(fmt::format("\"{}\"", sign));
}

bool DbcScanner::at_number() {
  return at('-') || at('+') || (!rest_.empty() && is_dbc_digit(rest_[0]));
}

std::string_view DbcScanner::word() {
  skip_space();
  const std::string_view found = first_word_of(rest_);
  rest_.remove_prefix(found.size());
  return found;
}

std::string_view DbcScanner::name(std::string_view what) {
  const std::string_view found = word();
  if (found.empty()) unexpected(what);
  return found;
}

uint64_t DbcScanner::whole(std::string_view what, uint64_t most) {
  skip_space();
  const std::string_view digits = first_word_of(rest_);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || end != digits.end() || value > most) {
    unexpected(fmt::format("{} (a whole decimal number, up to {})", what, most));
  }
  rest_.remove_prefix(digits.size());
  return value;
}

double DbcScanner::bound(std::string_view what) {
  take('+');
  double value = 0;
  const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
  const std::string_view spelt(rest_.begin(), end);
  if (spelt.empty() || std::isnan(value)) unexpected(what);
  if (error == std::errc::result_out_of_range) {
    // Tools write the largest double to 15 digits, which rounds it up and out of range.
    const bool tiny = spelt.find('-', 1) != std::string_view::npos;
    value = (spelt[0] == '-' ? -1 : 1) * (tiny ? 0 : std::numeric_limits<double>::infinity());
  }
  rest_.remove_prefix(spelt.size());
  return value;
}

double DbcScanner::number(std::string_view what) {
  const double value = bound(what);
  if (!std::isfinite(value)) fail(fmt::format("{} must be finite", what));
  return value;
}

std::string DbcScanner::quoted() {
  if (!at('"')) unexpected("a string in quotes");
  size_t quote = rest_.find('"', 1);
  while (quote != std::string_view::npos && rest_[quote - 1] == '\\' &&
         !semicolon_then_statement(rest_.substr(quote + 1))) {
    quote = rest_.find('"', quote + 1);
  }
  return take_string(quote);
}

std::string DbcScanner::unit() {
  if (!at('"')) unexpected("the unit in quotes");
  size_t quote = 0;
  // A colon ahead belongs to another signal on the same line.
  for (size_t i = 1; i < rest_.size() && rest_[i] != '\r' && rest_[i] != '\n'; ++i) {
    if (quote != 0 && (rest_[i] == ':' || rest_.substr(i).starts_with("//"))) break;
    if (rest_[i] == '"') quote = i;
  }
  return take_string(quote == 0 ? std::string_view::npos : quote);
}

// Tools disagree. Some write an inner quote as \", some leave it bare, a path may end in a
// backslash, and people leave out the semicolon. So what follows a quote decides, together with
// whether it is the second of a pair.
std::string DbcScanner::prose() {
  if (!at('"')) unexpected("a string in quotes");
  bool in_escaped_pair = false;
  bool in_bare_pair = false;
  size_t quote = rest_.find('"', 1);
  for (; quote != std::string_view::npos; quote = rest_.find('"', quote + 1)) {
    const std::string_view after = rest_.substr(quote + 1);
    if (rest_[quote - 1] == '\\') {
      if (!in_escaped_pair && semicolon_then_statement(after)) break;
      in_escaped_pair = !in_escaped_pair;
    } else {
      if (semicolon_then_statement(after)) break;
      if (!in_bare_pair && !quote_follows_on_line(after)) break;
      in_bare_pair = !in_bare_pair;
    }
  }
  return take_string(quote);
}

void DbcScanner::end_statement() {
  if (!take(';') && !statement_is_next(rest_)) unexpected("\";\"");
}

void DbcScanner::skip_statement(Strings strings) {
  while (true) {
    rest_ = past_any(rest_, dbc_blanks);
    if (at_line_end(rest_)) {
      skip_space();
      if (statement_is_next(rest_)) return;
    }
    if (take(';')) return;
    if (at('"') && strings == Strings::prose) {
      prose();
      return end_statement();
    }
    if (at('"')) {
      // A stray quote must not swallow the statements below it.
      if (quoted().find_first_of(dbc_line_ends) != std::string::npos) {
        fail("a string is not closed on its line");
      }
    } else if (word().empty()) {
      rest_.remove_prefix(1);
    }
  }
}

void DbcScanner::skip_nodes() {
  while (true) {
    rest_ = past_any(rest_, dbc_blanks);
    const std::string_view next = first_word_of(rest_);
    if (at_line_end(rest_) || (next.ends_with('_') && is_dbc_keyword(next))) return;
    if (!take(',')) {
      rest_.remove_prefix(std::max<size_t>(next.size(), 1));
    } else if (!statement_is_next(rest_)) {
      skip_space();
    }
  }
}

void DbcScanner::skip_symbols() {
  rest_.remove_prefix(first_line_of(rest_).size());
  while (true) {
    skip_space();
    const size_t length = first_word_of(rest_).size();
    if (length == 0 || !at_line_end(past_any(rest_.substr(length), dbc_blanks))) return;
    rest_.remove_prefix(length);
  }
}

void DbcScanner::fail(std::string_view why) const {
  throw InputError(fmt::format("line {}: {}", line_, why));
}

void DbcScanner::unexpected(std::string_view what) const {
  if (rest_.empty()) fail(fmt::format("expected {}, but the file ends", what));
  std::string found;
  for (const unsigned char c : first_line_of(rest_.substr(0, longest_dbc_excerpt))) {
    found +=
        c >= ' ' && c <= '~' ? std::string(1, static_cast<char>(c)) : fmt::format("\\x{:02x}", c);
  }
  fail(fmt::format("expected {}, not \"{}\"", what, found));
}

void DbcScanner::skip_space() {
  rest_ = past_any(rest_, dbc_spaces);
  while (rest_.starts_with("//")) {
    rest_ = past_any(rest_.substr(first_line_of(rest_).size()), dbc_spaces);
  }
}

std::string DbcScanner::take_string(size_t closing_quote) {
  if (closing_quote == std::string_view::npos) fail("a string has no closing quote");
  std::string text;
  for (size_t i = 1; i < closing_quote; ++i) {
    const bool escape = rest_[i] == '\\' && rest_[i + 1] == '"' && i + 1 < closing_quote;
    if (!escape) text += rest_[i];
  }
  rest_.remove_prefix(closing_quote + 1);
  return text;
}

}  // namespace gaintune
