// The answer: the tried, feasible point with the best modelled cost, not the luckiest reading.
#pragma once

#include <optional>

#include "core/search/predict.hpp"

namespace gaintune {

/// At a trial's parameters.
struct Estimate : CostInterval {
  const Trial* trial;
};

struct Recommendation {
  Estimate best;
  std::optional<Estimate> start;  ///< If the start was completed.
  Names warnings;
  bool thin;  ///< Too few trials stand behind it.
};

/// How much cheaper the best is than the start, with a 95% interval.
struct Gain {
  CostInterval cost;
  std::optional<CostInterval> percent;  ///< Where both are surely positive.
};

/// The two estimates are taken to be independent, which errs on the wide side.
Gain gain_over(const Estimate& start, const Estimate& best);

/// Points into `history`. Nothing if no trial within the ranges was feasible.
std::optional<Recommendation> recommend(const Campaign& campaign, const Catalogue& catalogue,
                                        const History& history, const Traces& traces = {});
/// By a predictor of that history.
std::optional<Recommendation> recommend(const Campaign& campaign, const Predictor& predictor,
                                        const History& history);
const char* why_no_recommendation(const History& history);

}  // namespace gaintune
