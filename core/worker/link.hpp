#pragma once

#include <optional>
#include <string>

#include "core/posix/channel.hpp"
#include "core/worker/protocol.hpp"

namespace gaintune {

/// The worker's end of its line to the engine. Nothing that an episode calls here waits for the
/// engine, so nothing here can delay a stop.
class Link {
 public:
  /// Takes over the signals that ask a process to end.
  explicit Link(Descriptor socket);

  void set_watchdog(double seconds) { watchdog_ = seconds; }
  void send(const Report& report) { channel_.send_frame(encode(report)); }
  /// The engine is falling behind.
  bool backed_up() const;

  /// The next Hello or Order, if one has come.
  std::optional<Command> take();
  /// The worker is to exit.
  bool leaving() const { return leaving_; }
  /// While engaged, each side expects the other's beats.
  void engage(bool engaged);

  /// Shows the engine that we live, and listens to it for up to `seconds`. Quick enough to call
  /// for each sample. If the calls cease, the process kills itself.
  void pulse(double seconds = 0);
  /// Why the episode must end now, as of the last pulse.
  const std::optional<std::string>& halt() const { return halt_; }

  /// Waits a little for the last report to go out.
  void flush();

 private:
  void leave(const char* reason);

  Channel channel_;
  double watchdog_ = 10;
  double pulsed_ = 0, beat_ = 0, heard_ = 0;
  std::optional<std::string> halt_;
  std::optional<Command> command_;
  bool leaving_ = false, engaged_ = false;
};

}  // namespace gaintune
