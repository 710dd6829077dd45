#pragma once

#include <vector>

#include "core/numerics/matrix.hpp"

namespace gaintune {

struct Observations {
  Points points;
  Vector values;            ///< Of about zero mean and unit variance.
  Vector extra_noise = {};  ///< A variance for each, on top of the common one. May be empty.

  /// The whole variance of each one's noise.
  Vector noise(double common) const {
    if (extra_noise.size() == 0) return Vector::Constant(values.size(), common);
    return extra_noise.array() + common;
  }
};

/// `count` of the numbers below `total`, evenly spread and in order.
inline std::vector<Index> evenly(Index count, Index total) {
  std::vector<Index> picked(count);
  for (Index i = 0; i < count; ++i) picked[i] = i * total / count;
  return picked;
}

}  // namespace gaintune
