#include "core/numerics/normal.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gaintune {
namespace {

/// A function of a normal variable's mean and deviation, with its two partial derivatives.
struct Partials {
  double value, in_mean, in_deviation;
};

template <class Function>
Field apply_to(const Prediction& prediction, double threshold, Function function) {
  Field result = prediction.mean;
  for (Index i = 0; i < result.value.size(); ++i) {
    const double s = std::sqrt(prediction.variance.value(i));
    const Partials at = function((threshold - prediction.mean.value(i)) / s, s);
    result.value(i) = at.value;
    if (result.gradient.size() > 0) {
      result.gradient.row(i) = at.in_mean * prediction.mean.gradient.row(i) +
                               at.in_deviation / (2 * s) * prediction.variance.gradient.row(i);
    }
  }
  return result;
}

}  // namespace

NormalTail normal_tail(double z) {
  constexpr double log_root_two_pi = 0.91893853320467274178;
  const double log_pdf = -z * z / 2 - log_root_two_pi;
  if (z > -5) {
    const double beyond = std::erfc(std::abs(z) / std::numbers::sqrt2) / 2;
    const double cdf = z > 0 ? 1 - beyond : beyond;
    const double hazard = std::exp(log_pdf) / cdf;
    return {z > 0 ? std::log1p(-beyond) : std::log(cdf), hazard, hazard + z};
  }
  // Laplace's continued fraction: hazard = x + 1 / (x + 2 / (x + 3 / ...)), with x = -z.
  double excess = 0;
  for (int k = 28; k >= 1; --k) excess = k / (excess - z);
  return {log_pdf - std::log(excess - z), excess - z, excess};
}

Field log_chance_below(const Prediction& prediction, double threshold) {
  return apply_to(prediction, threshold, [](double z, double s) {
    const NormalTail tail = normal_tail(z);
    return Partials{tail.log_cdf, -tail.hazard / s, -tail.hazard * z / s};
  });
}

Field log_chance_above(Prediction prediction, double threshold) {
  prediction.mean.value *= -1;
  prediction.mean.gradient *= -1;
  return log_chance_below(prediction, -threshold);
}

Field log_expected_improvement(const Prediction& prediction, double threshold) {
  // EI = s (phi + z Phi) = s Phi excess.
  return apply_to(prediction, threshold, [](double z, double s) {
    const NormalTail tail = normal_tail(z);
    const double scale = s * tail.excess;
    return Partials{tail.log_cdf + std::log(scale), -1 / scale, tail.hazard / scale};
  });
}

Quadrature normal_quadrature(Index count) {
  // This reach balances the error of the spacing against that of the cut-off tails.
  const double reach = std::min(5.0, 1.1 * std::sqrt(static_cast<double>(count)));
  Quadrature rule{Vector::LinSpaced(count, -reach, reach), {}};
  rule.weights = (-0.5 * rule.nodes.array().square()).exp();
  rule.weights /= rule.weights.sum();
  return rule;
}

}  // namespace gaintune
