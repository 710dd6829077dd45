// Regression by a Gaussian process with a constant mean (Rasmussen and Williams 2006, ch. 2 and 5).
#pragma once

#include <optional>

#include "core/model/condense.hpp"
#include "core/numerics/product.hpp"

namespace gaintune {

/// The kernel's own, followed by the logarithm of the noise's standard deviation.
using Hyperparameters = Vector;

class GaussianProcess {
 public:
  /// With more observations than this, it is quicker to condense the model onto some of them.
  static constexpr Index most_exact = 1500;

  /// The mean is the one that fits best, by generalised least squares. Adds jitter, if it must,
  /// until the covariance factorises, and throws NumericalError if none is enough.
  GaussianProcess(Kernel kernel, const Hyperparameters& hyperparameters, Observations data);

  /// With further observations, for which the factor only grows by as many rows.
  GaussianProcess extended(const Points& points, const Vector& values) const;

  const Points& points() const { return data_.points; }
  double noise_variance() const { return noise_variance_; }

  /// These two are for exact models only.
  double log_likelihood() const;
  /// In the hyperparameters.
  Vector log_likelihood_gradient() const;

  /// Much quicker than a whole prediction.
  Vector mean(const Points& points) const;
  /// Of the function without its noise.
  Prediction predict(const Points& points, Gradients gradients) const;
  Matrix covariance(const Points& a, const Points& b) const;
  /// Row j is the derivative in b_j of the sum over i of weights(i, j) covariance(a_i, b_j).
  Matrix covariance_gradient(const Points& a, const Points& b, const Matrix& weights) const;

 private:
  /// K^-1 k(basis, points), both ways round.
  struct Anchors {
    Points points;
    Packed solved, transposed;
  };

  GaussianProcess(const GaussianProcess& like, Observations data, Condensed model);

  bool exact() const { return model_.basis.rows() == data_.values.size(); }
  void require_exact() const;
  Matrix prior_with_basis(const Points& points) const;
  Matrix whiten(const Matrix& cross) const;
  /// Finishes the product with K^-1 that `whiten` began.
  Matrix solve(const Matrix& white) const;
  const Anchors& anchored(const Points& a) const;

  Kernel kernel_;
  Vector theta_;
  double noise_variance_;
  Observations data_;
  Condensed model_;
  // Made on first use, since the fit needs none of them.
  mutable std::optional<Packed> whitener_, transposed_whitener_;
  mutable std::optional<Anchors> anchors_;
};

}  // namespace gaintune
