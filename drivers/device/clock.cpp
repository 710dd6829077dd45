#include "drivers/device/clock.hpp"

#include <utility>

namespace gaintune {

std::optional<double> DeviceClock::advance(double count, double longest_step, bool just_started) {
  double step = count - std::exchange(last_, count).value_or(count);
  if (step < 0 && step + wrap_ >= 0 && (step + wrap_) * scale_ < longest_step) step += wrap_;
  if (step < 0 && (!just_started || std::exchange(zeroed_, true))) return std::nullopt;
  if (step > 0) counted_ += step;
  return counted_ * scale_;
}

}  // namespace gaintune
