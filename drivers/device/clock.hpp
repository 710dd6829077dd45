#pragma once

#include <optional>

namespace gaintune {

/// A device's clock, as seconds since the first sample of an episode.
class DeviceClock {
 public:
  /// `wrap` is the count at which it starts again from 0; 0 if it never does.
  DeviceClock(double seconds_per_count, double wrap) : scale_(seconds_per_count), wrap_(wrap) {}

  /// Nothing if the clock went back, and no wrap within `longest_step` seconds explains it.
  /// `just_started` allows that once, since some devices zero their clock as they are enabled.
  std::optional<double> advance(double count, double longest_step, bool just_started);

 private:
  double scale_, wrap_;
  std::optional<double> last_;
  double counted_ = 0;
  bool zeroed_ = false;
};

}  // namespace gaintune
