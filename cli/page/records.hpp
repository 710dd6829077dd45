// What the page shows of the stored trials, as the JSON that its scripts read.
#pragma once

#include "core/operations/operations.hpp"
#include "core/view/envelope.hpp"

namespace gaintune {

/// Of each signal of an episode that is looked at closely.
inline constexpr size_t detailed_points = 2000;

/// The campaign's parameters, limits and references, and every trial with its forecasts.
Json overview_of(const Subject& subject);

Json episode_json(const Names& names, const Envelope& envelope);
/// Null if the trial has no signals.
Json stored_episode(const Ledger& ledger, int64_t trial, size_t most_points);

}  // namespace gaintune
