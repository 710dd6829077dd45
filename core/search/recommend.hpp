// The answer: the tried, feasible point with the best modelled cost, not the luckiest reading.
#pragma once

#include <optional>

#include "core/campaign/campaign.hpp"
#include "core/loader/catalogue.hpp"
#include "core/search/lessons.hpp"

namespace gaintune {

/// The mean cost at a trial's parameters, with a 95% interval.
struct Estimate {
  const Trial* trial;
  double mean, low, high;
};

struct Recommendation {
  Estimate best;
  std::optional<Estimate> start;  ///< If the start was completed.
  Names warnings;
  bool thin;  ///< Too few trials stand behind it.
};

/// Points into `history`. Nothing if no trial within the ranges was feasible.
std::optional<Recommendation> recommend(const Campaign& campaign, const Catalogue& catalogue,
                                        const History& history, const Traces& traces = {});

}  // namespace gaintune
