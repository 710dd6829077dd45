// Which episodes the twin learns from.
#pragma once

#include <map>

#include "core/search/evidence.hpp"
#include "core/twin/twin.hpp"

namespace gaintune {

/// What the search is told of the rig's signals.
struct Recordings {
  RigShape rig;
  std::map<int64_t, Trace> traces;  ///< By attempt.
};

/// A few, however long the history: the cheapest, the latest, and those most unlike them. The
/// completed ones come first, by cost, and then the failed ones, the longest first.
std::vector<const Trial*> lesson_trials(const Space& space, const History& history);

}  // namespace gaintune
