#include "core/model/warp.hpp"

#include <algorithm>
#include <vector>

namespace gaintune {
namespace {

double offset_for(const Vector& costs) {
  std::vector<double> sorted(costs.begin(), costs.end());
  std::ranges::sort(sorted);
  const double lowest = sorted.front();
  double gap = sorted[(sorted.size() - 1) / 2] - lowest;
  if (gap == 0) gap = sorted.back() - lowest;
  if (gap == 0) return lowest == 0 ? 1 : std::abs(lowest);
  return lowest > 0 ? std::max(lowest, gap / 10) : gap;
}

}  // namespace

Standardiser::Standardiser(const Vector& values)
    : centre(values.mean()), spread(std::sqrt((values.array() - centre).square().mean())) {
  if (values.maxCoeff() == values.minCoeff() || spread == 0) spread = 1;
}

Warp::Warp(const Vector& costs)
    : lowest_(costs.minCoeff()), offset_(offset_for(costs)), standardiser_(logarithms(costs)) {}

double Warp::mean_cost(double value, double noise_variance) const {
  const double spread = standardiser_.spread;
  return std::exp(standardiser_.centre + spread * (value + spread * noise_variance / 2)) + lowest_ -
         offset_;
}

}  // namespace gaintune
