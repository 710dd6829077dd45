// The settings that the serial and CAN drivers share: the steps of each phase, and their timing.
#pragma once

#include "drivers/device/protocol.hpp"
#include "gaintune/glue.hpp"

namespace gaintune {

using Steps = std::vector<Step>;

struct Repeated {
  Steps steps;
  double every = 0;
};

struct Script {
  /// Throws InputError.
  Script(Value settings, const gt_context& context, Protocol& protocol);

  /// `own` are the link's.
  static std::vector<sdk::Setting> settings(std::vector<sdk::Setting> own);

  std::optional<Step> handshake;
  Steps connect, set, read, start, stop;
  Repeated setpoint, keepalive, poll;
  double timeout, boot, gap, stale, tolerance, resolution;
  double duration, dt;
  bool host_law;
};

}  // namespace gaintune
