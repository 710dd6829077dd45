#include "core/numerics/normal.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace gaintune {
namespace {

constexpr double far_tail = -5;

double log_pdf(double z) { return -z * z / 2 - 0.91893853320467274178; }

double mass_beyond(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2) / 2; }

/// Laplace's continued fraction: hazard = x + 1 / (x + 2 / (x + 3 / ...)), with x = -z. Its
/// numerator and denominator are kept apart, over powers of x, which saves the divisions.
double far_excess(double z) {
  const double inverse_square = 1 / (z * z);
  double above = 0;
  double below = 1;
  for (int k = 28; k >= 1; --k) above = k * std::exchange(below, below + above * inverse_square);
  return above / (below * -z);
}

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
  if (z > far_tail) {
    const double beyond = mass_beyond(z);
    const double cdf = z > 0 ? 1 - beyond : beyond;
    const double hazard = std::exp(log_pdf(z)) / cdf;
    return {z > 0 ? std::log1p(-beyond) : std::log(cdf), hazard, hazard + z};
  }
  const double excess = far_excess(z);
  return {log_pdf(z) - std::log(excess - z), excess - z, excess};
}

Narrowing narrowing(double z) {
  double hazard = 0;
  double excess = 0;
  if (z > far_tail) {
    // From here on the mass beyond is lost in rounding.
    const double cdf = z > 8.5 ? 1 : z > 0 ? 1 - mass_beyond(z) : mass_beyond(z);
    hazard = std::exp(std::max(log_pdf(z), -600.0)) / cdf;
    excess = hazard + z;
  } else {
    excess = far_excess(z);
    hazard = excess - z;
  }
  const double share = hazard * excess;
  return {share, hazard * (1 - share - excess * excess)};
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
