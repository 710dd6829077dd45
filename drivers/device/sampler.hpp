#pragma once

#include "drivers/device/clock.hpp"
#include "drivers/device/script.hpp"

namespace gaintune {

/// The device has started afresh, and forgotten what it was told.
struct Rebooted : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Gathers readings into samples for the host, keeps their time, and sees an episode to its end.
/// It refers to the signals and the script.
class Sampler {
 public:
  /// `off` drops readings. `guarding` passes them on, with no time, for the limits' sake.
  enum class State { off, guarding, endless, episode };

  Sampler(const std::vector<SignalSpec>& signals, const Script& script);

  State state() const { return state_; }
  void begin(State state, const gt_sink* sink);

  /// Readings that come together, or within a millisecond, make one sample. With `hold`, they wait
  /// for `emit`.
  void take(const Readings& readings, bool hold);
  /// Seconds until `flush` has something to do, or infinity.
  double patience() const;
  void flush();
  /// Every signal has been heard.
  bool complete() const;
  void emit();

  int64_t samples() const { return samples_; }
  /// The host wants the rig stopped, or the episode is over.
  bool finished() const { return finished_; }
  /// A signal that has been silent for longer than `seconds`, or null.
  const SignalSpec* silent(double seconds) const;

 private:
  struct Latest {
    double value = 0, heard = 0;
    bool seen = false, fresh = false;
  };

  double time_of_sample();
  void end_if_due(double t, double interval);

  const std::vector<SignalSpec>& signals_;
  const Script& script_;
  const gt_sink* sink_ = nullptr;
  std::optional<size_t> clock_index_;
  std::optional<DeviceClock> clock_;
  std::vector<Latest> latest_;
  std::vector<double> row_;
  State state_ = State::off;
  std::optional<double> pending_since_;
  int64_t samples_ = 0;
  double first_sample_ = 0, last_t_ = 0;
  bool finished_ = false;
};

}  // namespace gaintune
