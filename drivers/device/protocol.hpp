// What differs between one kind of link and another. Session has the rest.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "drivers/device/bindings.hpp"
#include "drivers/device/port.hpp"

namespace gaintune {

struct Reply {
  std::string wanted;  ///< For messages.
  /// Whether the current message is this reply. If so, adds the numbers that it brings.
  std::function<bool(Readings&)> matches;
};

struct Step {
  std::string path;
  std::function<std::string()> message = {};  ///< For Protocol::send; may be absent.
  std::vector<Reply> replies = {};
  double wait = 0;

  bool sends() const { return static_cast<bool>(message); }
};

struct Alarm {
  enum class Kind { fault, reboot } kind;
  std::string reason;
};

class Protocol {
 public:
  virtual ~Protocol() = default;

  // These throw InputError, and touch no device.
  virtual Step read_step(Value value, Phase phase) = 0;
  /// After all steps are read, when it is known which signals are polled.
  virtual void read_signals() = 0;

  /// `stop` is a message that tells this device from others on its link. True if opening may have
  /// reset the device.
  virtual bool open(const std::string& stop, Alive alive) = 0;
  virtual void send(const std::string& message) = 0;
  /// Drops what is queued, so that a stop goes first.
  virtual void clear_way() = 0;

  /// Makes the next message current. False if none comes within `seconds`.
  virtual bool receive(double seconds) = 0;
  // Of the current message, once the awaited reply has had its look.
  virtual void telemetry(Readings& readings) = 0;
  virtual std::optional<Alarm> alarm(bool enabled) = 0;

  /// What has come in place of what was awaited, and what to do about it.
  virtual std::string diagnosis() const = 0;
};

}  // namespace gaintune
