#pragma once

#include <optional>

namespace gaintune {

/// A device's clock, unwrapped, which tells a reboot from the device's ways. Some devices zero
/// their clock as they are enabled or stopped. The first whole turn from one start to the next
/// shows whether this one does; if not, any later step back is a reboot.
class DeviceClock {
 public:
  /// `wrap` is the count at which it starts again from 0; 0 if it never does. `slack` is the
  /// seconds by which it may seem to outrun ours.
  DeviceClock(double seconds_per_count, double wrap, double slack)
      : scale_(seconds_per_count), wrap_(wrap), slack_(slack) {}

  /// A reading, at the host's `time`. False for a reboot.
  bool advance(double count, double time);
  /// Never goes back.
  double seconds() const { return counted_ * scale_; }

  /// The device is being enabled.
  void starting();
  /// It has been told to stop, or has just been met.
  void stopping(bool forget = false);

 private:
  enum class Habit { unknown, zeroes, runs_on };

  double scale_, wrap_, slack_;
  std::optional<double> last_;
  double last_time_ = 0, counted_ = 0;
  Habit habit_ = Habit::unknown;
  bool steady_ = false;  ///< It has been enabled for a while, and may not be zeroed now.
  bool went_back_ = false, whole_turn_ = false;
  std::optional<int> since_start_;  ///< Readings, until it is steady.
  double first_time_ = 0;
};

}  // namespace gaintune
