#pragma once

#include <cstdint>

#include "core/numerics/matrix.hpp"

namespace gaintune {

/// Each row at its nearest place in the box.
Points clamped(Points points, const Box& box);

/// Points `first` to `first + count - 1` of a Sobol sequence in `box`, shifted digit by digit
/// as `seed` says.
Points sobol_points(const Box& box, uint64_t seed, Index first, Index count);

/// Places to look for an optimum: `spread` points over the box, then `local` ones at many scales
/// round the first four rows of `promising`.
Points scouting_points(const Box& box, Index spread, Index local, const Points& promising,
                       uint64_t seed);

}  // namespace gaintune
