#pragma once

#include <cmath>

#include "core/numerics/matrix.hpp"

namespace gaintune {

/// A score for a worth that may be zero or negative: its logarithm where it is well above `floor`,
/// and in the same order elsewhere.
inline Field soft_log(Field worth, double floor) {
  for (Index i = 0; i < worth.value.size(); ++i) {
    if (worth.gradient.size() > 0) worth.gradient.row(i) /= std::hypot(worth.value(i), 2 * floor);
    worth.value(i) = std::asinh(worth.value(i) / (2 * floor)) + std::log(floor);
  }
  return worth;
}

/// The score of a hoped-for cost, by how far it lies below the incumbent.
inline Field hoped_gain(const Field& cost, double incumbent) {
  return soft_log({incumbent - cost.value.array(), -cost.gradient}, 1e-3);
}

}  // namespace gaintune
