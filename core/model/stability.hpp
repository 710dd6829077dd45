#pragma once

#include "core/numerics/matrix.hpp"

namespace gaintune {

/// The chance that a trial is stable: a Gaussian-process probit classifier, fitted by expectation
/// propagation (Rasmussen and Williams 2006, section 3.6). Its kernel is linear, since more of a
/// gain that was too much stays too much, plus squared-exponential for the bends.
class Stability {
 public:
  /// `spans` says how far each coordinate's range reaches, where 1 is usual.
  Stability(const Points& stable, const Points& unstable, Vector spans);

  Field log_chance(const Points& points, Gradients gradients) const;

 private:
  Points centre(const Points& points) const;
  Matrix bends(const Points& centred) const;
  Matrix covariance(const Points& centred, const Matrix& bends) const;

  Vector spans_;
  Points points_;  ///< About the middle of the cube.
  double lengthscale_ = 0;
  Vector weights_;   ///< Of the latent mean.
  Matrix whitener_;  ///< The latent variance is the prior's less |whitener k|^2.
};

}  // namespace gaintune
