// A sum of squared-exponential terms, each over its own group of coordinates.
#pragma once

#include <vector>

#include "core/numerics/matrix.hpp"
#include "radial.hpp"

namespace gaintune {

using Group = std::vector<size_t>;

/// For each coordinate. A group's variance is the sum of its members'.
struct Scales {
  std::vector<double> inverse_lengthscales, variances;

  double variance(const Group& group) const;
  Radial<SquaredExponential> term(const Group& group, Batch a, double sign = 1) const;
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
