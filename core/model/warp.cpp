#include "core/model/warp.hpp"

#include <algorithm>
#include <vector>
#include "/tmp/knob.hpp"

namespace gaintune {
namespace {

#define knee K(knee, 2)
/// Below this fraction of the offset the logarithm is mirrored, and so has no pole.
constexpr double toe = 0.02;

double offset_for(const Vector& costs) {
  std::vector<double> sorted(costs.begin(), costs.end());
  std::ranges::sort(sorted);
  const double lowest = sorted.front();
  double gap = sorted[(sorted.size() - 1) / 2] - lowest;
  if (gap == 0) gap = sorted.back() - lowest;
  if (gap == 0) return lowest == 0 ? 1 : std::abs(lowest);
  // Where most runs diverged, the median says nothing of the scale of the good ones.
  const double next = *std::ranges::upper_bound(sorted, lowest) - lowest;
  gap = std::min(gap, 1e3 * std::max(std::abs(lowest), next));
  return lowest > 0 ? std::max(lowest, gap / 10) : gap;
}

}  // namespace

Standardiser::Standardiser(const Vector& values)
    : centre(values.mean()), spread(std::sqrt((values.array() - centre).square().mean())) {
  if (values.maxCoeff() == values.minCoeff() || spread == 0) spread = 1;
}

Warp::Warp(const Vector& costs) : lowest_(costs.minCoeff()), offset_(offset_for(costs)) {}

double Warp::level(double cost) const {
  const double ratio = 1 + (cost - lowest_) / offset_;
  if (ratio < toe) return std::log(toe) - std::log(2 - ratio / toe);
  const double above = std::min(std::log1p((cost - lowest_) / offset_), 710.0);
  return above < knee ? above : knee + std::log1p(above - knee);
}

Vector Warp::operator()(const Vector& costs) const {
  return costs.unaryExpr([this](double cost) { return level(cost); });
}

double Warp::cost_at(double level) const {
  if (level < std::log(toe)) return lowest_ + offset_ * (toe * (2 - toe * std::exp(-level)) - 1);
  return lowest_ + offset_ * std::expm1(level < knee ? level : knee + std::expm1(level - knee));
}

}  // namespace gaintune
