#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gaintune/value.hpp"

namespace gaintune {

enum Exit { done = 0, failed = 1, bad_input = 2, stopped = 3 };

struct Option {
  const char* name;
  /// What its value is called, in brackets if it may be left out; null for a switch.
  const char* value;
  const char* help;
  bool repeats = false;
  char letter = 0;  ///< Of its short form, if it has one.

  /// As in "-o, --output PAGE".
  std::string usage() const;
};

struct Arguments;

struct CommandLine {
  const char* name;
  Names operands;  ///< One in brackets may be left out; with dots, it may repeat.
  const char* summary;
  std::vector<Option> options;
  Exit (*perform)(const Arguments&);

  std::string synopsis() const;
  std::string help() const;
};

struct Arguments {
  /// Throws InputError.
  Arguments(const CommandLine& line, const Names& words);

  bool has(const std::string& option) const { return options.contains(option); }
  std::optional<std::string> value(const std::string& option) const;

  std::string command;
  Names operands;
  std::map<std::string, Names> options;
};

/// Throws InputError, naming `what`.
int64_t whole_number(const std::string& text, const std::string& what);

}  // namespace gaintune
