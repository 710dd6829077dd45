// An episode's recording, cut down to what the twin can afford.
#pragma once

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

/// Takes one part at a time and thins it, so a long recording needs no more memory than a short
/// one.
class TraceReader {
 public:
  TraceReader(Recording recording, int64_t samples);

  /// False if there was none left.
  bool read_part();
  Trace trace() && { return std::move(trace_); }

 private:
  Recording recording_;
  Trace trace_;
  size_t parts_read_ = 0;
  int64_t next_ = 0;  ///< The next sample to keep, counted from the start of the next part.
};

}  // namespace gaintune
