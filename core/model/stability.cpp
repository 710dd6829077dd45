#include "core/model/stability.hpp"

#include <optional>

#include "core/numerics/cholesky.hpp"
#include "core/numerics/normal.hpp"
#include "core/numerics/orthant.hpp"

namespace gaintune {
namespace {

// Prior variances, against the probit's noise of 1. Stability is nearly a sure thing either way.
constexpr double level_variance = 25;
constexpr double slope_variance = 200;
constexpr double bend_variance = 36;

}  // namespace

Stability::Stability(const Points& stable, const Points& unstable, Vector spans)
    : spans_(std::move(spans)), points_(stable.rows() + unstable.rows(), stable.cols()) {
  points_ << centre(stable), centre(unstable);
  const Index count = points_.rows();
  Vector sign = -Vector::Ones(count);
  sign.head(stable.rows()).setOnes();

  // The evidence is the chance that latent value plus noise has the seen sign at every point.
  std::optional<Orthant> best;
  double best_lengthscale = 0;
  Matrix best_covariance;
  for (const double fraction : {0.1, 0.2, 0.4}) {
    lengthscale_ = fraction * spans_.norm();
    Matrix signed_covariance =
        sign.asDiagonal() * covariance(points_, bends(points_)) * sign.asDiagonal();
    signed_covariance.diagonal().array() += 1;
    Orthant fitted = orthant_probability(Vector::Zero(count), signed_covariance, 1e-2);
    if (best && best->log_probability >= fitted.log_probability) continue;
    best = std::move(fitted);
    best_lengthscale = lengthscale_;
    best_covariance = std::move(signed_covariance);
  }
  lengthscale_ = best_lengthscale;
  weights_ = sign.cwiseProduct(best->gradient);
  whitener_ = site_whitener(best_covariance, *best) * sign.asDiagonal();
}

Points Stability::centre(const Points& points) const {
  return (points.array() - 0.5).matrix() * spans_.asDiagonal();
}

Matrix Stability::bends(const Points& centred) const {
  Matrix distance = -2 * points_ * centred.transpose();
  distance.colwise() += points_.rowwise().squaredNorm();
  distance.rowwise() += centred.rowwise().squaredNorm().transpose();
  return bend_variance * (distance.array() / (-2 * lengthscale_ * lengthscale_)).max(-60).exp();
}

Matrix Stability::covariance(const Points& centred, const Matrix& bends) const {
  return (slope_variance * points_ * centred.transpose() + bends).array() + level_variance;
}

Field Stability::log_chance(const Points& points, Gradients gradients) const {
  const Points centred = centre(points);
  const Matrix bent = bends(centred);
  const Matrix cross = covariance(centred, bent);
  const Matrix white = lower_times(whitener_, cross);
  Prediction latent;
  latent.mean.value = cross.transpose() * weights_;
  latent.variance.value =
      (slope_variance * centred.rowwise().squaredNorm() - white.colwise().squaredNorm().transpose())
          .array() +
      (level_variance + bend_variance + 1);
  if (gradients == Gradients::yes) {
    const auto pull = [&](const Matrix& weights) -> Matrix {
      const Matrix bending = weights.cwiseProduct(bent) / (lengthscale_ * lengthscale_);
      const Matrix toward = slope_variance * weights + bending;
      return toward.transpose() * points_ - bending.colwise().sum().asDiagonal() * centred;
    };
    latent.mean.gradient = pull(weights_.replicate(1, points.rows()));
    latent.variance.gradient =
        2 * (slope_variance * centred - pull(lower_transposed_times(whitener_, white)));
    for (Field* field : {&latent.mean, &latent.variance}) field->gradient *= spans_.asDiagonal();
  }
  return log_chance_above(std::move(latent), 0);
}

}  // namespace gaintune
