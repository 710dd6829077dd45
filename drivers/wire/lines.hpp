// The text that devices send: its lines, and the numbers in them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gaintune/value.hpp"

namespace gaintune {

/// Cuts a stream at CR, LF or BEL (with which slcan adapters refuse). Empty lines, and lines of
/// more than `longest` bytes, are passed over.
class LineSplitter {
 public:
  static constexpr size_t longest = 4096;

  void add(std::string_view bytes);
  /// Good until the next `add`.
  std::optional<std::string_view> next();

 private:
  std::string buffer_;
  size_t taken_ = 0;
  bool overlong_ = false;
};

/// Takes a number off the front of `text`. Arduino's "nan", "inf" and "ovf" are not finite.
std::optional<double> take_number(std::string_view& text);

/// With no exponent, which many devices cannot read, and no trailing zeros. `value` is finite.
std::string plain_number(double value, int digits);

struct LineField {
  std::string_view label;  ///< Empty for a bare number.
  double value;
};

/// The numbers, and the `label:number` or `label=number` pairs, of a line. False if the line has
/// other words too.
bool split_fields(std::string_view line, std::vector<LineField>& fields);

/// What a reply must look like. `*` is anything, a space any run of spaces, `{}` a number, and
/// `{name}` a number to keep.
class Pattern {
 public:
  /// Throws InputError.
  explicit Pattern(std::string_view text);

  const Names& names() const { return names_; }
  /// If the whole line matches, `numbers` gets one for each name.
  bool match(std::string_view line, std::vector<double>& numbers) const;

 private:
  struct Token {
    enum class Kind { letter, spaces, anything, number, kept_number } kind;
    char letter = 0;
  };

  static bool take(const Token& token, std::string_view& rest, std::vector<double>& numbers);

  std::vector<Token> tokens_;
  Names names_;
};

/// Text in which `{...}` marks holes, and `{{` and `}}` are braces. Throws InputError.
struct Template {
  explicit Template(std::string_view text);

  Names texts{""};  ///< Before, between and after the holes.
  Names holes;
};

}  // namespace gaintune
