#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/expression/program.hpp"

namespace gaintune {

enum class Phase { plain, set, read, start, running, poll };

/// An entry of the setting `signals`.
struct SignalSpec {
  std::string name;
  std::optional<Value> source;  ///< In the object form; good only while the driver is created.
  size_t place = 0;             ///< In the list form.
  double scale = 1, offset = 0;
  double wrap = 0;
  bool polled = false;
};

/// A number that a message brought.
struct Reading {
  enum class Kind { signal, gain } kind;
  size_t index;
  double value = 0;
};
using Readings = std::vector<Reading>;

/// The names that a device's steps may use, and their present values.
class Bindings {
 public:
  /// `own_keys` are those that the protocol reads from a signal's object.
  Bindings(Value given, Names own_keys, const gt_context& context);
  Bindings(const Bindings&) = delete;
  Bindings& operator=(const Bindings&) = delete;

  std::vector<SignalSpec> signals;
  /// Of the list form, with those skipped; 0 for the object form.
  size_t listed_fields = 0;

  /// The result throws std::runtime_error for a value that is not finite.
  std::function<double()> compile(const Expression& expression, Phase phase);
  /// What a reply in that phase may give a number to. Throws InputError at `place`.
  Reading readable(const std::string& name, Phase phase, Value place);

  /// The place of a gain, if `text` is just its name.
  std::optional<size_t> gain_named(const std::string& text) const;
  /// For a protocol to say what became of a gain on the wire. Kept, in `rounded`, if it differs.
  void note_sent(size_t index, double value);
  Readings rounded;

  const Names& gain_names() const { return gain_names_; }
  double gain(size_t index) const { return memory_[gains_[index]]; }
  /// Empty unless it is a choice among words.
  const std::string& word(size_t index) const { return words_[index]; }
  bool variables_known() const;
  void load(const gt_episode& episode);

 private:
  Names gain_names_, words_;
  Memory memory_;
  Scope nothing_, with_gains_, with_variables_;
  std::vector<Slot> gains_, variables_;
  const double* live_ = nullptr;
};

}  // namespace gaintune
