// A plant as a C++ class: derive from Plant, and give its derivative and its sensors.
#pragma once

#include <array>
#include <cmath>
#include <deque>
#include <limits>
#include <span>
#include <vector>

#include "gaintune/glue.hpp"
#include "gaintune/random.hpp"

namespace gaintune::sdk {

using In = std::span<const double>;
using Out = std::span<double>;

/// Differential equations behind an actuator that saturates, delays and lags, in that order.
class Plant {
 public:
  struct Shape {
    Names states, inputs, sensors;
  };

  /// The settings that every such plant has, after its own.
  static std::vector<Setting> common_settings() {
    return {{"saturation", GT_NUMBER, optional, "the largest input that the actuator gives"},
            {"delay", GT_NUMBER, "0", "dead time before the actuator, in seconds"},
            {"lag", GT_NUMBER, "0", "the actuator's time constant, in seconds"},
            {"substeps", GT_NUMBER, "1", "Runge-Kutta steps in each sample"}};
  }

  Plant(Value settings, Shape shape)
      : states_(std::move(shape.states)),
        inputs_(std::move(shape.inputs)),
        sensors_(std::move(shape.sensors)),
        delay_(settings["delay"].non_negative()),
        lag_(settings["lag"].non_negative()),
        substeps_(settings["substeps"].integer(1, 100000)) {
    if (const auto limit = settings.find("saturation")) saturation_ = limit->positive();
  }
  Plant(const Plant&) = delete;
  Plant& operator=(const Plant&) = delete;
  virtual ~Plant() = default;

  const NameList& states() const { return states_; }
  const NameList& inputs() const { return inputs_; }
  const NameList& sensors() const { return sensors_; }

  void reset(double dt, uint64_t seed) {
    dt_ = dt;
    random_ = Random(seed);
    x_.assign(states_.size(), 0);
    probe_ = x_;
    slopes_.fill(x_);
    actuator_.assign(inputs_.size(), 0);
    command_ = actuator_;
    commands_.clear();
    begin(x_);
  }

  void sense(double t, double* sensors) { measure(t, x_, {sensors, sensors_.size()}); }

  void advance(double t, const double* inputs) {
    for (const double u : In(inputs, inputs_.size())) {
      commands_.push_back(std::clamp(u, -saturation_, saturation_));
    }
    // A delay of n + f samples: the oldest command in the line takes over at f of the way.
    const double whole = std::floor(delay_ / dt_ + 1e-9);
    const double part = std::max(0.0, delay_ - whole * dt_);
    if (part > 1e-9 * dt_) integrate(t, part);
    if (static_cast<double>(commands_.size()) > whole * static_cast<double>(inputs_.size())) {
      for (double& u : command_) {
        u = commands_.front();
        commands_.pop_front();
      }
    }
    integrate(t + part, dt_ - part);
  }

  /// By five-point differences. The actuator is no part of the linear model.
  void linearise(double* a, double* b) {
    const size_t n = states_.size();
    std::vector<double> x(n);
    std::vector<double> u(inputs_.size());
    std::vector<double> slope(n);
    operating_point(x, u);
    for (size_t j = 0; j < n + u.size(); ++j) {
      double& varied = j < n ? x[j] : u[j - n];
      const Out column(j < n ? a + j * n : b + (j - n) * n, n);
      const double centre = varied;
      const double h = 0x1p-14 * std::max(1.0, std::abs(centre));
      std::ranges::fill(column, 0);
      for (const auto& [offset, weight] : {std::pair{-1, -8}, {1, 8}, {-2, 1}, {2, -1}}) {
        varied = centre + offset * h;
        derivative(0, x, u, slope);
        for (size_t i = 0; i < n; ++i) column[i] += weight * slope[i];
      }
      for (double& entry : column) entry /= 12 * h;
      varied = centre;
    }
  }

 protected:
  /// dx = f(t, x, u). No randomness here: draw disturbances in `measure`, and hold them.
  virtual void derivative(double t, In x, In u, Out dx) = 0;
  /// Called once for each sample.
  virtual void measure(double t, In x, Out sensors) = 0;
  /// Sets the state at the start of an episode, and clears the plant's own memory. x is 0.
  virtual void begin(Out /*x*/) {}
  /// Where to linearise. Both are 0.
  virtual void operating_point(Out /*x*/, Out /*u*/) {}

  double dt() const { return dt_; }
  /// A standard normal number, from the episode's seed.
  double noise() { return random_.normal(); }

 private:
  /// The lag is solved exactly, so a short one cannot upset the integration.
  void follow_command(double seconds) {
    const double left = lag_ > 0 ? std::exp(-seconds / lag_) : 0;
    for (size_t i = 0; i < actuator_.size(); ++i) {
      actuator_[i] = command_[i] + (actuator_[i] - command_[i]) * left;
    }
  }

  void integrate(double from, double seconds) {
    const double h = seconds / static_cast<double>(substeps_);
    const auto stage = [&](size_t k, double t, double reach) {
      for (size_t i = 0; i < x_.size(); ++i) probe_[i] = x_[i] + reach * slopes_[k - 1][i];
      derivative(t + reach, probe_, actuator_, slopes_[k]);
    };
    if (lag_ == 0) actuator_ = command_;
    for (int64_t step = 0; step < substeps_; ++step) {
      const double t = from + static_cast<double>(step) * h;
      derivative(t, x_, actuator_, slopes_[0]);
      follow_command(h / 2);
      stage(1, t, h / 2);
      stage(2, t, h / 2);
      follow_command(h / 2);
      stage(3, t, h);
      for (size_t i = 0; i < x_.size(); ++i) {
        x_[i] += h / 6 * (slopes_[0][i] + 2 * (slopes_[1][i] + slopes_[2][i]) + slopes_[3][i]);
      }
    }
  }

  NameList states_, inputs_, sensors_;
  double saturation_ = std::numeric_limits<double>::infinity();
  double delay_, lag_;
  int64_t substeps_;
  double dt_ = 0;
  Random random_{0};
  std::vector<double> x_, probe_, actuator_, command_;
  std::array<std::vector<double>, 4> slopes_;
  std::deque<double> commands_;
};

template <class Class>
const gt_plugin* export_plant() {
  struct Exported final : Class {
    using Class::Class;
    static About about() {
      About about = Class::about();
      for (const Setting& setting : Plant::common_settings()) about.settings.push_back(setting);
      return about;
    }
  };
  static const gt_plant functions{
      sizeof(gt_plant),
      [](void* self) { return static_cast<Exported*>(self)->inputs().view(); },
      [](void* self) { return static_cast<Exported*>(self)->sensors().view(); },
      [](void* self) { return static_cast<Exported*>(self)->states().view(); },
      forward<Exported, &Plant::reset, double, uint64_t>,
      forward<Exported, &Plant::sense, double, double*>,
      forward<Exported, &Plant::advance, double, const double*>,
      forward<Exported, &Plant::linearise, double*, double*>};
  return describe<Exported>(GT_PLANT, &functions);
}

}  // namespace gaintune::sdk

#define GAINTUNE_PLANT(Class) \
  const gt_plugin* gaintune_plugin() { return gaintune::sdk::export_plant<Class>(); }
