#pragma once

#include "core/search/belief.hpp"

namespace gaintune {

/// p_min over the whole of the ranges: the places where the lowest cost may lie.
struct Minima {
  Points places;
  Vector chances;  ///< They sum to 1.
};

/// Counts where joint draws of the cost are lowest, among the places that each draw holds to be
/// stable and feasible. It asks the belief about three times `scouts` points.
Minima draw_minima(const Belief& belief, const Space& space, Index scouts, uint64_t seed);

}  // namespace gaintune
