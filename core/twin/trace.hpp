// An episode's recording, cut down to what the twin can afford.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "core/trial/trial.hpp"

namespace gaintune {

/// Why the recordings cannot make a twin, in words for the user.
struct NoTwin : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Trace {
  std::vector<std::string> names;
  Chunk columns;
  int64_t stride = 1;  ///< It has every so many samples.
};

/// How far apart the samples kept of an episode of this length are.
int64_t stride_for(int64_t samples);

/// Reads one part at a time, so a long recording takes no more memory than a short one.
Trace read_trace(const Recording& recording, int64_t stride);

}  // namespace gaintune
