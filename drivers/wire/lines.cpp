#include "drivers/wire/lines.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace gaintune {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool parts_fields(char c) { return is_blank(c) || c == ',' || c == ';'; }

void skip_while(std::string_view& text, bool (*test)(char)) {
  while (!text.empty() && test(text[0])) text.remove_prefix(1);
}

std::string_view without_blanks(std::string_view text) {
  skip_while(text, is_blank);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// A number that runs to the end of its field.
std::optional<double> take_whole_number(std::string_view& text) {
  std::string_view rest = text;
  const auto number = take_number(rest);
  if (!number || (!rest.empty() && !parts_fields(rest[0]))) return std::nullopt;
  text = rest;
  return number;
}

}  // namespace

void LineSplitter::add(std::string_view bytes) {
  buffer_.erase(0, taken_);
  taken_ = 0;
  buffer_ += bytes;
}

std::optional<std::string_view> LineSplitter::next() {
  while (true) {
    const std::string_view rest = std::string_view(buffer_).substr(taken_);
    const auto length = static_cast<size_t>(
        std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r' || c == '\a'; }) -
        rest.begin());
    overlong_ |= length > longest;
    if (length == rest.size()) {
      if (overlong_) taken_ = buffer_.size();
      return std::nullopt;
    }
    taken_ += length + 1;
    if (length > 0 && !overlong_) return rest.substr(0, length);
    overlong_ = false;
  }
}

std::optional<double> take_number(std::string_view& text) {
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative || text.starts_with('+') ? 1 : 0);
  double value = HUGE_VAL;
  size_t length = 3;
  if (!digits.starts_with("ovf")) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error == std::errc::invalid_argument || digits.starts_with('-')) return std::nullopt;
    length = end - digits.data();
    // Out of range leaves the value alone; strtod tells too large from too small.
    if (error != std::errc())
      value = std::strtod(std::string(digits.substr(0, length)).c_str(), nullptr);
  }
  text = digits.substr(length);
  return negative ? -value : value;
}

std::string plain_number(double value, int digits) {
  if (value == 0) return "0";
  const int decimals = digits - 1 - static_cast<int>(std::floor(std::log10(std::abs(value))));
  std::string text = fmt::format("{:.{}f}", value, std::clamp(decimals, 0, 20));
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

bool split_fields(std::string_view line, std::vector<LineField>& fields) {
  fields.clear();
  bool clean = true;
  for (skip_while(line, parts_fields); !line.empty(); skip_while(line, parts_fields)) {
    if (const auto number = take_whole_number(line)) {
      fields.push_back({"", *number});
      continue;
    }
    const std::string_view word = line;
    skip_while(line, [](char c) { return !parts_fields(c) && c != ':' && c != '='; });
    const std::string_view label = word.substr(0, word.size() - line.size());
    std::optional<double> number;
    if (!line.empty() && !parts_fields(line[0])) {
      line.remove_prefix(1);
      skip_while(line, is_blank);
      number = take_whole_number(line);
    }
    if (number && !label.empty()) {
      fields.push_back({label, *number});
    } else {
      clean = false;
    }
  }
  return clean;
}

Template::Template(std::string_view text) {
  for (size_t i = 0; i < text.size(); ++i) {
    const bool brace = text[i] == '{' || text[i] == '}';
    if (!brace || (i + 1 < text.size() && text[i + 1] == text[i])) {
      texts.back() += text[brace ? i++ : i];
      continue;
    }
    const size_t close = text.find('}', i);
    if (close == std::string_view::npos || close == i) {
      throw InputError("a brace has no partner; for a brace itself, write two");
    }
    holes.emplace_back(text.substr(i + 1, close - i - 1));
    texts.emplace_back();
    i = close;
  }
}

Pattern::Pattern(std::string_view text) {
  using Kind = Token::Kind;
  const Template parts(without_blanks(text));
  for (size_t i = 0; i < parts.texts.size(); ++i) {
    for (const char c : parts.texts[i]) {
      const Kind kind = is_blank(c) ? Kind::spaces : c == '*' ? Kind::anything : Kind::letter;
      if (kind == Kind::letter || tokens_.empty() || tokens_.back().kind != kind)
        tokens_.push_back({kind, c});
    }
    if (i == parts.holes.size()) break;
    tokens_.push_back({parts.holes[i].empty() ? Kind::number : Kind::kept_number});
    if (!parts.holes[i].empty()) names_.push_back(parts.holes[i]);
  }
}

bool Pattern::take(const Token& token, std::string_view& rest, std::vector<double>& numbers) {
  if (rest.empty()) return false;
  if (token.kind == Token::Kind::letter) {
    const bool same = rest[0] == token.letter;
    rest.remove_prefix(1);
    return same;
  }
  const bool blank = is_blank(rest[0]);
  skip_while(rest, is_blank);
  if (token.kind == Token::Kind::spaces) return blank;
  const auto number = take_number(rest);
  if (number && token.kind == Token::Kind::kept_number) numbers.push_back(*number);
  return number.has_value();
}

bool Pattern::match(std::string_view line, std::vector<double>& numbers) const {
  // At a mismatch only the latest `*` takes more, so there is no exponential search.
  struct Retry {
    size_t token, numbers;
    std::string_view rest;
  };
  std::optional<Retry> retry;
  std::string_view rest = without_blanks(line);
  numbers.clear();
  for (size_t i = 0; i < tokens_.size() || !rest.empty();) {
    if (i < tokens_.size() && tokens_[i].kind == Token::Kind::anything) {
      retry = {++i, numbers.size(), rest};
    } else if (i < tokens_.size() && take(tokens_[i], rest, numbers)) {
      ++i;
    } else if (retry && !retry->rest.empty()) {
      retry->rest.remove_prefix(1);
      i = retry->token;
      rest = retry->rest;
      numbers.resize(retry->numbers);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace gaintune
