#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/search/space.hpp"

namespace gaintune {

using Score = std::function<Field(const Points&, Gradients)>;

struct Effort {
  Index spread = 512, local = 192;  ///< First candidates.
  Index climbs = 10;
  int evaluations = 40;  ///< For each climb.
  double tolerance = 1e-4;
};

/// Allowed points in `box` that have a finite score, the best first. They come from a spread over
/// the box, from round the first rows of `promising`, and from climbs that start at the best of
/// those. The runners-up are for a caller who cannot use the winner.
std::vector<Vector> maximise(const Score& score, const Space& space, const Box& box,
                             const Points& promising, uint64_t seed, const Effort& effort = {});

}  // namespace gaintune
