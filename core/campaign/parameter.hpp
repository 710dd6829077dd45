#pragma once

#include <optional>
#include <string>

#include "core/trial/trial.hpp"
#include "gaintune/value.hpp"

namespace gaintune {

/// One of the numbers or choices that the search sets.
struct Parameter {
  std::string name;
  double min = 0, max = 0;
  bool log = false;
  bool integer = false;
  double step = 0;      ///< From `min` up; 0 if there is none.
  Values choices = {};  ///< Numbers in rising order, or words in the file's.
  std::optional<double> start = {};

  bool words() const { return !choices.empty() && !choices[0].label.empty(); }
  /// Those of its choices.
  Names labels() const;
  /// How many values it can take; 0 if it is continuous.
  int64_t levels() const;
  /// How many the search gives it: one for a number, or one for each word.
  int64_t coordinates() const { return words() ? levels() : 1; }
  double value_at(int64_t level) const;
  bool allows(double value) const;
  /// Throws InputError, naming `path`.
  void require_allowed(double value, const std::string& path) const;
  /// From a number, or one of its words.
  double value_of(Value given) const;
  Named named(double value) const;
};

/// Throws InputError. `start` may lie outside the range, as after a range is narrowed.
Parameter read_parameter(Value value);

}  // namespace gaintune
