#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "drivers/device/bindings.hpp"
#include "drivers/wire/lines.hpp"

namespace gaintune {

/// Finds the signals in the lines that a device sends unasked, by their places or their labels. It
/// refers to the bindings.
class Telemetry {
 public:
  // These throw InputError.
  Telemetry(Value settings, const Bindings& bindings);
  /// After all steps are read, when it is known which signals are polled.
  void place_signals();

  /// Adds what `line` brings.
  void read(std::string_view line, Readings& readings);

 private:
  const Bindings& bindings_;
  std::string prefix_;
  size_t field_count_ = 0;
  // Where each signal is found:
  std::vector<std::pair<size_t, size_t>> places_;
  std::vector<std::pair<std::string, size_t>> labels_;

  bool positional_ = false;  ///< A line has given signals by their places.
  std::vector<LineField> fields_;
};

}  // namespace gaintune
