#pragma once

#include <cstdint>

#include "core/numerics/matrix.hpp"

namespace gaintune {

/// Points `first` to `first + count - 1` of a Sobol sequence in `box`, shifted digit by digit
/// as `seed` says.
Points sobol_points(const Box& box, uint64_t seed, Index first, Index count);

}  // namespace gaintune
