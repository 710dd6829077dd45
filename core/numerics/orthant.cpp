#include "core/numerics/orthant.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/numerics/cholesky.hpp"
#include "core/numerics/normal.hpp"

namespace gaintune {

Orthant orthant_probability(const Vector& mean, Matrix covariance, double tolerance) {
  constexpr int most_sweeps = 60;
  constexpr double hopeless = -30;  // deviations
  const Index n = mean.size();
  // Site i is exp(log_scale + shift x - precision x^2 / 2). `centre` and `covariance` are those of
  // the prior times all sites.
  Vector precision = Vector::Zero(n);
  Vector shift = Vector::Zero(n);
  Vector log_scale = Vector::Zero(n);
  Vector centre = mean;
  Vector column(n);
  double log_determinant = 0;

  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    double largest_move = 0;
    for (Index i = 0; i < n; ++i) {
      const double marginal = covariance(i, i);
      const double kept = 1 - precision(i) * marginal;
      if (marginal <= 0 || kept < 1e-10) continue;  // rounding has eaten the cavity
      const double variance = marginal / kept;
      const double deviation = std::sqrt(variance);
      const double cavity = centre(i) + variance * (precision(i) * centre(i) - shift(i));
      const double z = cavity / deviation;
      if (z < hopeless) {
        return {-std::numeric_limits<double>::infinity(), Vector::Zero(n), Vector::Zero(n)};
      }

      // Match the moments of the cavity, cut off at zero.
      const NormalTail tail = normal_tail(z);
      const double narrowed = 1 - tail.hazard * tail.excess;
      const double new_precision = (1 / narrowed - 1) / variance;
      const double new_shift = new_precision * cavity + tail.hazard / (narrowed * deviation);
      const double more_precision = new_precision - precision(i);
      const double pull = new_shift - shift(i) - more_precision * centre(i);
      const double growth = 1 + more_precision * marginal;
      const double move = std::max(std::abs(growth - 1), std::abs(pull) * std::sqrt(marginal));
      largest_move = std::max(largest_move, move);
      if (move < tolerance / 10) continue;

      column = covariance.col(i);
      centre += pull / growth * column;
      covariance.noalias() -= column * (more_precision / growth * column.transpose());
      log_determinant += std::log(growth);
      precision(i) = new_precision;
      shift(i) = new_shift;
      log_scale(i) =
          tail.log_cdf - (std::log(narrowed) + tail.excess * tail.excess / narrowed - z * z) / 2;
    }
    if (largest_move < tolerance) break;
  }

  Vector gradient = shift - precision.cwiseProduct(centre);
  const double log_probability =
      log_scale.sum() + (shift.dot(centre) + mean.dot(gradient) - log_determinant) / 2;
  return {log_probability, std::move(gradient), std::move(precision)};
}

Matrix site_whitener(const Matrix& covariance, const Orthant& sites) {
  const Vector root = sites.precision.cwiseMax(0).cwiseSqrt();
  Matrix inner = root.asDiagonal() * covariance * root.asDiagonal();
  inner.diagonal().array() += 1;
  return inverse_cholesky(inner) * root.asDiagonal();
}

}  // namespace gaintune
