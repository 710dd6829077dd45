#pragma once

#include <memory>
#include <optional>

#include "drivers/device/port.hpp"
#include "drivers/tty/tty.hpp"
#include "drivers/wire/frame.hpp"

namespace gaintune {

/// A way onto a CAN bus. Failures throw std::runtime_error, saying what to do.
class Bus {
 public:
  virtual ~Bus() = default;
  virtual const std::string& name() const = 0;
  /// Bears with a full transmit queue for `seconds`.
  virtual void send(const Frame& frame, double seconds, const Alive& alive) = 0;
  virtual std::optional<Frame> receive(double seconds) = 0;
};

std::unique_ptr<Bus> open_socketcan(const std::string& interface);
std::unique_ptr<Bus> open_slcan(const TtySettings& tty, char rate_code, const Alive& alive);

}  // namespace gaintune
