#include "drivers/device/clock.hpp"

#include <algorithm>
#include <utility>

namespace gaintune {
namespace {

// A start has taken effect after both of these.
constexpr double starting_seconds = 0.3;
constexpr int starting_readings = 8;

}  // namespace

bool DeviceClock::advance(double count, double time) {
  double step = count - std::exchange(last_, count).value_or(count);
  const double possible = time - std::exchange(last_time_, time) + slack_;
  if (step < 0 && step + wrap_ >= 0 && (step + wrap_) * scale_ < possible) step += wrap_;
  if (step < 0 && (steady_ || habit_ == Habit::runs_on)) return false;
  went_back_ |= step < 0;
  counted_ += std::max(step, 0.0);

  if (since_start_ && (*since_start_)++ == 0) first_time_ = time;
  if (since_start_ > starting_readings && time > first_time_ + starting_seconds) {
    if (whole_turn_ && habit_ == Habit::unknown)
      habit_ = went_back_ ? Habit::zeroes : Habit::runs_on;
    since_start_.reset();
    steady_ = whole_turn_ = true;
    went_back_ = false;
  }
  return true;
}

void DeviceClock::starting() {
  steady_ = false;
  since_start_ = 0;
}

void DeviceClock::stopping(bool forget) {
  steady_ = false;
  since_start_.reset();
  if (!forget) return;
  last_.reset();
  went_back_ = whole_turn_ = false;
}

}  // namespace gaintune
