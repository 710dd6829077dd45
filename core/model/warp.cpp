#include "core/model/warp.hpp"

#include <algorithm>
#include <vector>

namespace gaintune {
namespace {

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

Warp::Warp(const Vector& costs, double knee)
    : lowest_(costs.minCoeff()), offset_(offset_for(costs)), knee_(knee) {}

Warp Warp::straight(const Vector& costs) {
  Warp warp(costs);
  warp.offset_ = 1e20 * std::max(warp.offset_, costs.maxCoeff() - warp.lowest_);
  return warp;
}

double Warp::logarithm(double cost) const {
  const double above = (cost - lowest_) / offset_;
  if (1 + above < toe) return std::log(toe) - std::log(2 - (1 + above) / toe);
  return std::min(std::log1p(above), 710.0);
}

double Warp::bent(double logarithm) const {
  return logarithm < knee_ ? logarithm : knee_ + std::log1p(logarithm - knee_);
}

double Warp::level(double cost) const { return bent(logarithm(cost)); }

Field Warp::levels(Field logarithms) const {
  if (logarithms.gradient.size() > 0)
    logarithms.gradient.array().colwise() /= 1 + (logarithms.value.array() - knee_).max(0);
  for (double& value : logarithms.value) value = bent(value);
  return logarithms;
}

Vector Warp::operator()(const Vector& costs) const {
  return costs.unaryExpr([this](double cost) { return level(cost); });
}

double Warp::cost_at(double level) const {
  if (level < std::log(toe)) return lowest_ + offset_ * (toe * (2 - toe * std::exp(-level)) - 1);
  return lowest_ + offset_ * std::expm1(level < knee_ ? level : knee_ + std::expm1(level - knee_));
}

}  // namespace gaintune
