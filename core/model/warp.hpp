#pragma once

#include "core/numerics/matrix.hpp"

namespace gaintune {

/// Shifts and scales to zero mean and unit variance.
struct Standardiser {
  explicit Standardiser(const Vector& values);

  double operator()(double value) const { return (value - centre) / spread; }
  Vector operator()(const Vector& values) const { return (values.array() - centre) / spread; }

  double centre, spread;
};

/// Costs as the model sees them. Near instability a controller's cost grows by decades, and a
/// Gaussian process would spend itself on that. So it models log(cost - lowest + offset),
/// standardised: the plain logarithm where costs are safely positive, and a gentler one where they
/// are near zero or below. Past about seven times the best, a second logarithm takes over, so that
/// a run that diverged cannot flatten all the rest.
class Warp {
 public:
  explicit Warp(const Vector& costs);

  Vector operator()(const Vector& costs) const { return standardiser_(logarithms(costs)); }
  /// The mean of the costs measured where the model's value is `value`.
  double mean_cost(double value, double noise_variance) const;

 private:
  Vector logarithms(const Vector& costs) const;

  double lowest_, offset_;
  Standardiser standardiser_;
};

}  // namespace gaintune
