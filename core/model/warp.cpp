#include "core/model/warp.hpp"

#include <algorithm>
#include <vector>

namespace gaintune {
namespace {

constexpr double knee = 2;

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

Warp::Warp(const Vector& costs)
    : lowest_(costs.minCoeff()), offset_(offset_for(costs)), standardiser_(logarithms(costs)) {}

Vector Warp::logarithms(const Vector& costs) const {
  return costs.unaryExpr([this](double cost) {
    const double above = std::min(std::log1p((cost - lowest_) / offset_), 710.0);
    return above < knee ? above : knee + std::log1p(above - knee);
  });
}

double Warp::mean_cost(double value, double noise_variance) const {
  const double spread = standardiser_.spread;
  const double level = standardiser_.centre + spread * (value + spread * noise_variance / 2);
  return lowest_ + offset_ * std::expm1(level < knee ? level : knee + std::expm1(level - knee));
}

}  // namespace gaintune
