#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "emulator.hpp"

namespace gaintune {

/// How an emulated device speaks. It refers to the device. Its results are bytes to send.
class Dialect {
 public:
  virtual ~Dialect() = default;
  virtual std::string hear(std::string_view line) = 0;
  virtual std::string telemetry() = 0;
  virtual std::string watchdog_alarm() = 0;

  /// The `rig` of a campaign for this device, whose files are `stem` with .port and .dbc.
  virtual Json rig(const std::string& stem) const = 0;
  /// Empty if it needs none.
  virtual std::string dbc() const = 0;
};

std::unique_ptr<Dialect> make_text_dialect(Emulator& device);
std::unique_ptr<Dialect> make_can_dialect(Emulator& device);

}  // namespace gaintune
