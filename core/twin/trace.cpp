#include "core/twin/trace.hpp"

#include <algorithm>

namespace gaintune {

TraceReader::TraceReader(Recording recording, int64_t samples)
    : recording_(std::move(recording)), trace_{recording_.names, Chunk(recording_.names.size())} {
  constexpr int64_t most_replayed = 30'000;
  trace_.stride = 1 + std::max<int64_t>(samples - 1, 0) / most_replayed;
}

bool TraceReader::read_part() {
  if (parts_read_ == recording_.parts) return false;
  const Chunk chunk = recording_.part(parts_read_++);
  for (; next_ < std::ssize(chunk.at(0)); next_ += trace_.stride) {
    for (size_t i = 0; i < trace_.columns.size(); ++i)
      trace_.columns[i].push_back(chunk.at(i).at(next_));
  }
  next_ -= std::ssize(chunk[0]);
  return true;
}

}  // namespace gaintune
