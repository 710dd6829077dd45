#pragma once

#include <cstdint>
#include <functional>

#include "plugins/acquisitions/posterior.hpp"

namespace gaintune {

/// The points on which the belief about the minimum is kept.
struct Representers {
  Points points;
  Vector log_density;  ///< Of the distribution that they were drawn from, up to a constant.
};

using LogDensity = std::function<Vector(const Points&)>;

/// Moves each row, as a chain of its own, by `moves` steps of slice sampling with a shrinking box
/// (Neal 2003, section 5.1). All chains share each call of the density. A move begins with all of
/// `box`, or with a window at a random place round the point, if `window` is under 1 of its width.
Representers slice_sample(const LogDensity& density, const Box& box, Points starts, int moves,
                          uint64_t seed, double window = 1);

/// Up to `count` distinct points, drawn in proportion to expected improvement times the chance of
/// success.
Representers draw_representers(const Posterior& posterior, Index count, uint64_t seed);

}  // namespace gaintune
