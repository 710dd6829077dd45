// A sum of squared-exponential terms, each over its own group of coordinates, and of a remainder
// over all of them.
#pragma once

#include <vector>

#include "core/numerics/matrix.hpp"
#include "radial.hpp"

namespace gaintune {

using Group = std::vector<size_t>;

struct Scales {
  /// For each coordinate. A group's variance is the sum of its members'.
  std::vector<double> inverse_lengthscales, variances;
  double remainder_variance, remainder_lengthscale;

  double variance(const Group& group) const;
  Radial<SquaredExponential> term(const Group& group, Batch a, double sign = 1) const;
  Radial<Matern52> remainder(Batch a) const;
};

struct Readings {
  Batch points;
  Vector values, noise;
};

/// Joins and splits groups, of `largest` coordinates at most, wherever that makes the readings
/// likelier. Some of the groups that it gives may be empty.
std::vector<Group> regroup(std::vector<Group> groups, const Scales& scales,
                           const Readings& readings, size_t largest);

}  // namespace gaintune
