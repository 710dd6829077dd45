// Local minimisation within bounds, by projected L-BFGS. The descents from all starts advance in
// step, so that the objective is always asked about a batch.
#pragma once

#include <functional>
#include <vector>

#include "core/numerics/matrix.hpp"

namespace gaintune {

/// Values and gradients at each row. A value that is not finite marks a point to back away from.
using Objective = std::function<Field(const Points&)>;

/// A step, and how the gradient changed over it.
struct Secant {
  Vector step, change;
};

/// The oldest first.
using Curvature = std::vector<Secant>;

struct Patience {
  int evaluations;   ///< The most for each start.
  double tolerance;  ///< A descent ends at a step that gains less than this.
  double first_step;
  size_t memory = 8;     ///< Secants.
  Curvature known = {};  ///< From a descent on an objective much like this one.
};

struct LocalMinima {
  Points points;
  Vector values;
  std::vector<Curvature> learned = {};
};

/// Descends from each row of `starts`, within the same row of `lower` and `upper`.
LocalMinima minimise(const Objective& objective, const Points& starts, const Points& lower,
                     const Points& upper, const Patience& patience);

}  // namespace gaintune
