// The syntax of the campaign file's expressions.
#pragma once

#include <string>
#include <vector>

#include "gaintune/value.hpp"

namespace gaintune {

/// An operator is a call whose name is its sign.
struct Node {
  enum class Kind { number, name, call };
  Kind kind = Kind::number;
  double number = 0;
  std::string name = {};
  std::vector<Node> arguments = {};
};

struct Expression {
  Node root;
  std::string text;
  std::string path;  ///< Its place in the campaign file.

  [[noreturn]] void fail(const std::string& why) const;
};

/// A line of a law, or a member of an object of expressions.
struct Assignment {
  std::string name;
  Expression value;
};

// These throw InputError.
Expression parse_expression(const std::string& text, const std::string& path);
Assignment parse_assignment(const std::string& text, const std::string& path);
/// From a number or a text.
Expression read_expression(Value value);
/// From an object whose keys are names.
std::vector<Assignment> read_assignments(Value object);
/// Refuses a name that no expression could spell.
void check_name(const std::string& name, const std::string& path);

}  // namespace gaintune
