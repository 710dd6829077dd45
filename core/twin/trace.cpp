#include "core/twin/trace.hpp"

namespace gaintune {

int64_t stride_for(int64_t samples) {
  constexpr int64_t most_replayed = 30'000;
  return 1 + std::max<int64_t>(samples - 1, 0) / most_replayed;
}

Trace read_trace(const Recording& recording, int64_t stride) {
  Trace trace{recording.names, Chunk(recording.names.size()), stride};
  int64_t next = 0;  // the next sample to keep, counted from the start of this part
  for (size_t part = 0; part < recording.parts; ++part) {
    const Chunk chunk = recording.part(part);
    for (; next < std::ssize(chunk.at(0)); next += stride) {
      for (size_t i = 0; i < trace.columns.size(); ++i)
        trace.columns[i].push_back(chunk.at(i).at(next));
    }
    next -= std::ssize(chunk[0]);
  }
  return trace;
}

}  // namespace gaintune
