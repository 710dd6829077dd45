// A posterior in the form that predictions use.
#pragma once

#include "core/model/kernel.hpp"
#include "core/model/observations.hpp"

namespace gaintune {

/// With k the covariance of `basis` and x, the mean at x is level + weights' k, and the variance
/// is the prior's less |whitener k|^2.
struct Condensed {
  Points basis;
  Matrix whitener;  ///< Lower triangular.
  double level = 0;
  Vector weights;
};

/// `size` of the rows, in order. A quarter are the latest, since the variance falls fully only at
/// a basis, and the search would else return to them. A quarter are the lowest, where detail
/// matters. The rest are spread.
std::vector<Index> telling_rows(const Vector& values, Index size);

/// The basis is the observations, the whitener L^-1, and the weights K^-1 (y - level).
Condensed condense_exactly(const Kernel& kernel, const Vector& theta, const Observations& data,
                           double noise_variance);

/// Sets the level and the weights of an exact model, from the values at its basis.
void fit_mean(Condensed& exact, const Vector& values);

/// `model` with `more` at the end of its basis, at the same level. For n in the basis and m more,
/// this takes m n^2, where a new factor takes n^3.
Condensed conditioned(const Condensed& model, const Kernel& kernel, const Vector& theta,
                      const Observations& more, double noise_variance);

/// All observations count, through their covariance with a basis of `size` of them; what that
/// cannot explain is taken for noise (FITC; Snelson and Ghahramani 2006). The time is in
/// proportion to their number times size^2, and the memory to size^2.
Condensed condense_onto(Index size, const Kernel& kernel, const Vector& theta,
                        const Observations& data, double noise_variance);

}  // namespace gaintune
