#pragma once

#include <optional>
#include <vector>

#include "core/engine/setup.hpp"
#include "core/worker/rig.hpp"

namespace gaintune {

/// A device that runs a campaign's law on its plant, with the gains and references that it is sent.
/// While stopped, the plant is held as at the start of an episode. It refers to the setup.
class Emulator {
 public:
  /// With a `watchdog` above 0, it stops itself after that many seconds without `feed`.
  Emulator(const Setup& setup, double watchdog);

  /// The parameters and LQR gains, then the references.
  const Names& setting_names() const { return setting_names_; }
  size_t gain_count() const { return gain_count_; }
  double setting(size_t index) const { return settings_[index]; }
  void set(size_t index, double value) { settings_[index] = value; }

  bool running() const { return running_; }
  void start();
  void stop() { running_ = false; }
  void feed() { fed_ = now(); }
  /// True once, when it has just stopped the device.
  bool watchdog_bit();

  void step();
  /// The plant's sensors, then the law's outputs.
  const Names& signal_names() const { return signal_names_; }
  const std::vector<double>& signals() const { return signals_; }
  /// In microseconds, wrapping as an Arduino's does.
  uint32_t clock() const;

 private:
  void reset();

  const Campaign& campaign_;
  Instance plant_;
  size_t sensor_count_, gain_count_;
  Plan plan_;
  Names setting_names_, signal_names_;
  std::vector<double> settings_, signals_;
  std::optional<Episode> law_;
  double watchdog_, fed_ = 0;
  bool running_ = false;
  int64_t ticks_ = 0, steps_ = 0;
};

}  // namespace gaintune
