// The words, numbers and strings of a DBC file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace gaintune {

/// Readers skip white space and // comments first, and throw InputError with the line on which
/// the statement began. `what` names the thing expected. Views point into the text.
class DbcScanner {
 public:
  enum class Strings { plain, prose };

  explicit DbcScanner(std::string_view text);

  /// Begins the next statement. Empty at the end of the file.
  std::string_view keyword();
  size_t line() const { return line_; }

  bool take(char sign);
  void expect(char sign);
  bool at(char sign);
  bool at_number();
  /// Empty if no word is next.
  std::string_view word();
  std::string_view name(std::string_view what);
  uint64_t whole(std::string_view what, uint64_t most = UINT32_MAX);
  double number(std::string_view what);
  /// A number that may be infinite.
  double bound(std::string_view what);

  /// A string that ends at the first quote without a backslash.
  std::string quoted();
  /// A string that ends at the last quote of its line.
  std::string unit();
  /// A string that ends its statement, and may hold anything.
  std::string prose();

  /// The semicolon, which may be left out before the next statement.
  void end_statement();
  /// Up to a semicolon, or a keyword that starts a line.
  void skip_statement(Strings strings);
  /// The senders or receivers that close a BO_ or SG_ line.
  void skip_nodes();
  /// The keywords that NS_ lists, one to a line.
  void skip_symbols();

  [[noreturn]] void fail(std::string_view why) const;
  [[noreturn]] void unexpected(std::string_view what) const;

 private:
  void skip_space();
  std::string take_string(size_t closing_quote);

  std::string_view rest_;
  const char* counted_to_;
  size_t line_ = 1;
};

}  // namespace gaintune
