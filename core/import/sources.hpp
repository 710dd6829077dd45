// What the two kinds of import share.
#pragma once

#include "core/import/import.hpp"
#include "core/table/sheet.hpp"

namespace gaintune {

/// Gathers results, and what there is to say about them.
class Intake {
 public:
  /// Refers to `setup`. Messages call an entry a `unit`, such as "row".
  Intake(const Setup& setup, const ImportSource& source, std::string unit);

  /// Has `read` deal with entry `number`. An InputError there is a problem of that entry's.
  void consider(int64_t number, const std::function<void()>& read);

  // For `read`:

  /// From a number, or one of the parameter's words.
  Named value_of(const Parameter& parameter, double number, std::string_view word);
  /// `outcome` is unstable, or completed with a cost that may not be finite.
  void take(Values parameters, Outcome outcome, int64_t attempt = 0);
  void skip(const std::string& why);
  void remark(const std::string& text);

  /// Throws InputError if there were problems. `notes` are about the source as a whole.
  Haul finish(Names notes);

 private:
  const Setup& setup_;
  std::string file_, unit_;
  int64_t number_ = 0;
  Haul haul_;
  Remarks remarks_, problems_;
};

Haul read_table(const Setup& setup, const ImportSource& source);
Haul read_other_campaign(const Setup& setup, const ImportSource& source, Store& other);

}  // namespace gaintune
