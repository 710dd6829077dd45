// Regression by a Gaussian process with a constant mean (Rasmussen and Williams 2006, ch. 2 and 5).
#pragma once

#include "core/model/kernel.hpp"

namespace gaintune {

struct Observations {
  Points points;
  Vector values;            ///< Of about zero mean and unit variance.
  Vector extra_noise = {};  ///< A variance for each, on top of the common one. May be empty.
};

/// The kernel's own, followed by the logarithm of the noise's standard deviation.
using Hyperparameters = Vector;

class GaussianProcess {
 public:
  /// The mean is the one that fits best, by generalised least squares. Adds jitter, if it must,
  /// until the covariance factorises, and throws NumericalError if none is enough.
  GaussianProcess(Kernel kernel, const Hyperparameters& hyperparameters, Observations data);

  const Points& points() const { return data_.points; }
  double noise_variance() const { return noise_variance_; }

  double log_likelihood() const;
  /// In the hyperparameters.
  Vector log_likelihood_gradient() const;

  /// Of the function without its noise.
  Prediction predict(const Points& points, Gradients gradients) const;
  Matrix covariance(const Points& a, const Points& b) const;
  /// Row j is the derivative in b_j of the sum over i of weights(i, j) covariance(a_i, b_j).
  Matrix covariance_gradient(const Points& a, const Points& b, const Matrix& weights) const;

 private:
  /// K^-1 k(X, a), remembered for the last `a`.
  const Matrix& solved_for(const Points& a) const;

  Kernel kernel_;
  Vector theta_;
  double noise_variance_;
  Observations data_;
  Matrix whitener_;  ///< L^-1, where K = L L'.
  double mean_ = 0;
  Vector weights_;  ///< K^-1 (y - mean)
  mutable Points anchors_;
  mutable Matrix solved_anchors_;
};

}  // namespace gaintune
