// The standard normal distribution, accurate far into its lower tail.
#pragma once

#include "core/numerics/matrix.hpp"

namespace gaintune {

struct NormalTail {
  double log_cdf;  ///< log Phi(z)
  double hazard;   ///< phi(z) / Phi(z), the derivative of log_cdf
  double excess;   ///< hazard + z, free of the cancellation in that sum
};

NormalTail normal_tail(double z);

/// The share of its variance that a normal variable loses by being known to be positive, if its
/// mean is z deviations.
struct Narrowing {
  double share;
  double slope;  ///< In z.
};

Narrowing narrowing(double z);

/// log P(f < threshold) at each point, for f normal as predicted.
Field log_chance_below(const Prediction& prediction, double threshold);

/// log P(f > threshold).
Field log_chance_above(Prediction prediction, double threshold);

/// log E[max(threshold - f, 0)], finite however small the improvement (Ament et al. 2023).
Field log_expected_improvement(const Prediction& prediction, double threshold);

/// A rule for expectations over a standard normal variable. The weights sum to 1.
struct Quadrature {
  Vector nodes, weights;
};

/// Equally spaced nodes. Unlike Gauss-Hermite's they stay dense where the mass is, which suits
/// integrands with sharp bends.
Quadrature normal_quadrature(Index count);

}  // namespace gaintune
