#pragma once

#include "core/engine/store.hpp"
#include "core/search/lessons.hpp"

namespace gaintune {

/// The few traces that the twin wants, read from the database once and dropped when it wants them
/// no more. A fork cannot use the database, so they must be here before it.
class Shelf {
 public:
  explicit Shelf(Store& store) : store_(store) {}

  /// Reads for a few milliseconds at most, so that a long episode cannot keep the engine from its
  /// rig. True once all that the history calls for is here.
  bool stock(const Campaign& campaign, const History& history);
  /// Reads whatever is still lacking.
  const Traces& traces(const Campaign& campaign, const History& history);

 private:
  Store& store_;
  Traces traces_;
  std::map<int64_t, TraceReader> readers_;
};

}  // namespace gaintune
