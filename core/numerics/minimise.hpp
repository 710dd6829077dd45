// Local minimisation within bounds, by projected L-BFGS. The descents from all starts advance in
// step, so that the objective is always asked about a batch.
#pragma once

#include <functional>

#include "core/numerics/matrix.hpp"

namespace gaintune {

/// Values and gradients at each row. A value that is not finite marks a point to back away from.
using Objective = std::function<Field(const Points&)>;

struct Patience {
  int evaluations;   ///< The most for each start.
  double tolerance;  ///< A descent ends at a step that gains less than this.
  double first_step;
};

struct Minima {
  Points points;
  Vector values;
};

/// Descends from each row of `starts`, within the same row of `lower` and `upper`.
Minima minimise(const Objective& objective, const Points& starts, const Points& lower,
                const Points& upper, const Patience& patience);

}  // namespace gaintune
