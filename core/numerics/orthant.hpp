// The chance that every entry of a normal vector is positive, by expectation propagation
// (Cunningham, Hennig and Lacoste-Julien 2011). It gives both p_min and the probit classifier.
#pragma once

#include "core/numerics/matrix.hpp"

namespace gaintune {

struct Orthant {
  double log_probability;
  Vector gradient;   ///< Of log_probability in the mean.
  Vector precision;  ///< Of the Gaussian site that stands for each condition.
};

/// Sweeps until no marginal moves by more than `tolerance` deviations. An event that proves all
/// but impossible gets a log_probability of minus infinity, and no gradient.
Orthant orthant_probability(const Vector& mean, Matrix covariance, double tolerance);

/// A lower triangle W. Anything whose covariances with the vector are c loses the variance |W c|^2
/// by the event.
Matrix site_whitener(const Matrix& covariance, const Orthant& sites);

}  // namespace gaintune
