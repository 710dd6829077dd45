// Which episodes the twin learns from.
#pragma once

#include <map>

#include "core/twin/twin.hpp"

namespace gaintune {

/// By attempt.
using Traces = std::map<int64_t, Trace>;

inline constexpr const char* no_signals_yet = "no trial has recorded signals yet";

/// Null if nothing in the campaign rules a twin out.
const char* twin_obstacle(const Campaign& campaign);

/// The trials whose traces the search needs. They are few, however long the history: the cheapest,
/// the latest, and those most unlike them. The completed ones come first, by cost, and then the
/// failed ones, the longest first. None where the campaign cannot have a twin.
std::vector<const Trial*> lesson_trials(const Campaign& campaign, const History& history);

/// Those trials with their traces. Throws NoTwin, saying why there are none.
std::vector<Lesson> lessons_from(const Campaign& campaign, const History& history,
                                 const Traces& traces);

}  // namespace gaintune
