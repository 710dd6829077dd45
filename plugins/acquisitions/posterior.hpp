#pragma once

#include "core/numerics/matrix.hpp"
#include "gaintune/plugin.h"

namespace gaintune {

struct Joint {
  Vector mean;
  Matrix covariance;
};

/// The host's gt_model, on Eigen's types.
class Posterior {
 public:
  explicit Posterior(const gt_model* model = nullptr) : model_(model) {}

  double incumbent() const { return model_->incumbent; }
  double noise_variance() const { return model_->noise_variance; }
  Box box() const;
  Points tried() const { return points_at(model_->tried, model_->tried_count); }
  Points points_at(const double* data, size_t count) const;

  Prediction predict(const Points& points, Gradients gradients) const;
  Matrix covariance(const Points& a, const Points& b) const;
  Matrix covariance_gradient(const Points& a, const Points& b, const Matrix& weights) const;
  Vector log_chance(const Points& points) const;
  Points snapped(Points points) const;

  /// With enough jitter to outweigh the rounding in the covariance.
  Joint joint(const Points& points) const;
  /// The logarithm of expected improvement times the chance of success.
  Vector log_promise(const Points& points) const;

 private:
  const gt_model* model_;
};

}  // namespace gaintune
