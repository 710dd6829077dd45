#include <fmt/core.h>

#include <charconv>
#include <initializer_list>
#include <numbers>
#include <string_view>
#include <utility>

#include "core/expression/expression.hpp"

namespace gaintune {
namespace {

constexpr size_t longest_expression = 10000;
constexpr int deepest_nesting = 100;
constexpr size_t longest_name = 64;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool continues_name(char c) { return starts_name(c) || is_digit(c); }

template <class... Arguments>
Node make_call(std::string_view name, Arguments... arguments) {
  Node node{Node::Kind::call, 0, std::string(name)};
  (node.arguments.push_back(std::move(arguments)), ...);
  return node;
}

/// Recursive descent, from the loosest binding to the tightest.
class Parser {
 public:
  explicit Parser(const Expression& source) : source_(source), rest_(source.text) {
    if (rest_.size() > longest_expression) {
      source.fail(fmt::format("an expression may have {} characters at most", longest_expression));
    }
  }

  std::string target() {
    skip_space();
    std::string name = word();
    if (name.empty() || !take({"==", "<=", ">="}).empty() || take({"="}).empty()) {
      source_.fail("expected an assignment, such as \"u = kp*e\"");
    }
    return name;
  }

  Node whole() {
    Node node = either();
    if (!rest_.empty()) unexpected("an operator");
    return node;
  }

 private:
  using Signs = std::initializer_list<std::string_view>;

  Node chain(Signs signs, Node (Parser::*operand)()) {
    Node left = (this->*operand)();
    for (auto sign = take(signs); !sign.empty(); sign = take(signs)) {
      left = make_call(sign, std::move(left), (this->*operand)());
    }
    return left;
  }

  Node either() { return chain({"||"}, &Parser::both); }
  Node both() { return chain({"&&"}, &Parser::comparison); }
  Node sum() { return chain({"+", "-"}, &Parser::product); }
  Node product() { return chain({"*", "/"}, &Parser::signed_power); }

  Node comparison() {
    const Signs signs{"<=", ">=", "==", "!=", "<", ">"};
    Node left = sum();
    const auto sign = take(signs);
    if (sign.empty()) return left;
    Node node = make_call(sign, std::move(left), sum());
    if (!take(signs).empty()) source_.fail("comparisons do not chain; write a < b && b < c");
    return node;
  }

  Node signed_power() {
    if (++depth_ > deepest_nesting) {
      source_.fail(fmt::format("nested more than {} deep", deepest_nesting));
    }
    const auto sign = take({"+", "-"});
    Node node = sign.empty() ? atom() : signed_power();
    if (sign == "-") node = make_call("-", std::move(node));
    if (sign.empty() && !take({"^"}).empty()) {
      node = make_call("^", std::move(node), signed_power());
    }
    --depth_;
    return node;
  }

  Node atom() {
    if (!take({"("}).empty()) {
      Node node = either();
      close();
      return node;
    }
    if (!rest_.empty() && (is_digit(rest_[0]) || rest_[0] == '.')) return number();
    const std::string name = word();
    if (name.empty()) unexpected("a number, a name or \"(\"");
    if (take({"("}).empty()) {
      return name == "pi" ? Node{Node::Kind::number, std::numbers::pi}
                          : Node{Node::Kind::name, 0, name};
    }
    Node node = make_call(name);
    if (!take({")"}).empty()) return node;
    do {
      node.arguments.push_back(either());
    } while (!take({","}).empty());
    close();
    return node;
  }

  Node number() {
    Node node;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), node.number);
    if (error != std::errc()) unexpected("a finite number");
    rest_.remove_prefix(end - rest_.begin());
    return node;
  }

  std::string word() {
    if (rest_.empty() || !starts_name(rest_[0])) return "";
    std::string name(rest_.begin(), std::ranges::find_if_not(rest_, continues_name));
    rest_.remove_prefix(name.size());
    return name;
  }

  void close() {
    if (take({")"}).empty()) unexpected("\")\"");
  }

  void skip_space() {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
  }

  std::string_view take(Signs signs) {
    skip_space();
    for (const auto sign : signs) {
      if (!rest_.starts_with(sign)) continue;
      rest_.remove_prefix(sign.size());
      return sign;
    }
    return {};
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (rest_.empty()) source_.fail(fmt::format("expected {} at the end", wanted));
    const size_t at = source_.text.size() - rest_.size();
    std::string_view hint;
    if (rest_[0] == ',') hint = " (decimals take a point, not a comma)";
    if (rest_[0] == '=') hint = " (to compare, write ==)";
    if (rest_[0] == '*' && at > 0 && source_.text[at - 1] == '*') hint = " (for a power, write ^)";
    source_.fail(fmt::format("expected {} at character {}{}", wanted, at + 1, hint));
  }

  const Expression& source_;
  std::string_view rest_;
  int depth_ = 0;
};

}  // namespace

void Expression::fail(const std::string& why) const {
  const bool pasted = std::ranges::any_of(text, [](unsigned char c) { return c > 0x7f; });
  throw InputError(fmt::format(
      "{}: in \"{:.120}{}\": {}{}", path, text, text.size() > 120 ? "..." : "", why,
      pasted ? "; retype what is not ASCII, such as a long dash or a no-break space" : ""));
}

Expression parse_expression(const std::string& text, const std::string& path) {
  Expression expression{{}, text, path};
  expression.root = Parser(expression).whole();
  return expression;
}

Assignment parse_assignment(const std::string& text, const std::string& path) {
  Assignment assignment{"", {{}, text, path}};
  Parser parser(assignment.value);
  assignment.name = parser.target();
  check_name(assignment.name, path);
  assignment.value.root = parser.whole();
  return assignment;
}

Expression read_expression(Value value) {
  if (!value.is(GT_NUMBER) && !value.is(GT_TEXT)) value.refuse("a number or an expression");
  return parse_expression(value.is(GT_TEXT) ? value.text() : fmt::format("{}", value.number()),
                          value.path());
}

std::vector<Assignment> read_assignments(Value object) {
  std::vector<Assignment> assignments;
  for (const Value member : object.members()) {
    check_name(member.key(), member.path());
    assignments.push_back({member.key(), read_expression(member)});
  }
  return assignments;
}

void check_name(const std::string& name, const std::string& path) {
  if (name.empty() || name.size() > longest_name || !starts_name(name[0]) ||
      !std::ranges::all_of(name, continues_name)) {
    throw InputError(fmt::format(
        "{}: \"{:.80}\" is not a name: use up to {} of a-z, A-Z, 0-9 and _, and no digit first",
        path, name, longest_name));
  }
  if (name == "pi") throw InputError(path + ": the name \"pi\" is taken by the constant");
}

}  // namespace gaintune
