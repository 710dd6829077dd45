// Typed reading of the campaign file, for the program and its plugins alike. Every complaint
// names the place in the file.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "gaintune/plugin.h"

namespace gaintune {

/// The user's input is at fault, and nothing has been done with it.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Names = std::vector<std::string>;

inline std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

inline std::string listed(const Names& names) {
  std::string text;
  for (const auto& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

/// Insertions, deletions and changes of one letter that turn `a` into `b`.
inline size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t changed = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({changed, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// The end of a message about an unknown word: the nearest known one, and all if none is near.
inline std::string suggestion(const std::string& word, const Names& known) {
  if (known.empty()) return "";
  const std::string wanted = lower_case(word.substr(0, 64));
  const auto distance = [&](const std::string& s) { return edit_distance(wanted, lower_case(s)); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::min<size_t>(2, wanted.size() / 2)) {
    return "; did you mean \"" + nearest + "\"?";
  }
  return "; the nearest is \"" + nearest + "\", of: " + listed(known);
}

/// Of a gt_type, or the sum of several.
inline std::string type_name(int types) {
  std::string text;
  for (const auto& [type, name] : {std::pair{GT_BOOLEAN, "true or false"},
                                   {GT_NUMBER, "a number"},
                                   {GT_TEXT, "text"},
                                   {GT_LIST, "a list"},
                                   {GT_OBJECT, "an object"}}) {
    if ((types & type) != 0) text += (text.empty() ? "" : " or ") + std::string(name);
  }
  return text.empty() ? "null" : text;
}

/// A view of a gt_value. Readers throw InputError.
class Value {
 public:
  explicit Value(const gt_value& value) : value_(&value) {}

  const gt_value& raw() const { return *value_; }
  bool is(gt_type type) const { return value_->type == type; }
  std::string key() const { return value_->key; }
  std::string path() const { return value_->path; }

  [[noreturn]] void fail(const std::string& why) const {
    throw InputError(path().empty() ? why : path() + ": " + why);
  }

  void expect(int types) const {
    if ((value_->type & types) == 0) refuse(type_name(types));
  }

  bool boolean() const {
    expect(GT_BOOLEAN);
    return value_->number != 0;
  }

  double number() const {
    expect(GT_NUMBER);
    return value_->number;
  }

  double positive() const {
    if (number() <= 0) refuse("above 0");
    return number();
  }

  double non_negative() const {
    if (number() < 0) refuse("0 or more");
    return number();
  }

  int64_t integer(int64_t least, int64_t most) const {
    const double x = number();
    if (x != std::floor(x) || x < static_cast<double>(least) || x > static_cast<double>(most)) {
      refuse("a whole number from " + std::to_string(least) + " to " + std::to_string(most));
    }
    return static_cast<int64_t>(x);
  }

  std::string text() const {
    expect(GT_TEXT);
    return value_->text;
  }

  std::string one_of(const Names& words) const {
    if (std::ranges::count(words, text()) == 0) {
      fail("\"" + text() + "\" is unknown" + suggestion(text(), words));
    }
    return text();
  }

  size_t place_among(const Names& words) const {
    return std::ranges::find(words, one_of(words)) - words.begin();
  }

  std::vector<Value> list() const { return children(GT_LIST); }
  std::vector<Value> members() const { return children(GT_OBJECT); }

  Names texts() const {
    Names result;
    for (const Value item : list()) result.push_back(item.text());
    return result;
  }

  /// A member of an object. A null counts as absent.
  std::optional<Value> find(std::string_view key) const {
    for (const Value member : members()) {
      if (key == member.value_->key && !member.is(GT_NULL)) return member;
    }
    return std::nullopt;
  }

  Value operator[](std::string_view key) const {
    const auto member = find(key);
    if (!member) fail("\"" + std::string(key) + "\" is missing");
    return *member;
  }

  /// Refuses an object with any other key.
  void allow(const Names& keys) const {
    for (const Value member : members()) {
      if (std::ranges::count(keys, member.key()) == 0) {
        member.fail("unknown key" + suggestion(member.key(), keys));
      }
    }
  }

  [[noreturn]] void refuse(const std::string& rule) const {
    std::ostringstream found;
    found.precision(15);
    if (is(GT_NUMBER)) {
      found << value_->number;
    } else if (is(GT_TEXT)) {
      found << "the text \"" << std::string_view(value_->text).substr(0, 60) << '"';
    } else {
      found << type_name(value_->type);
    }
    fail("must be " + rule + ", not " + found.str());
  }

 private:
  std::vector<Value> children(gt_type type) const {
    expect(type);
    return {value_->items, value_->items + value_->count};
  }

  const gt_value* value_;
};

}  // namespace gaintune
