// What the model expects at points that may never have been tried.
#pragma once

#include "core/campaign/campaign.hpp"
#include "core/loader/catalogue.hpp"
#include "core/search/evidence.hpp"

namespace gaintune {

/// The mean cost, with its 95% interval.
struct CostInterval {
  double mean, low, high;
};

struct Forecast {
  CostInterval cost;  ///< If the trial is stable.
  double unstable;    ///< The chance.
};

Kernel kernel_of(const Campaign& campaign, const Catalogue& catalogue, const Space& space);
CostInterval cost_at(const CostModel& model, const Vector& point);

/// One for each of `points`. Nothing if no trial has been completed.
std::optional<std::vector<Forecast>> predict(const Campaign& campaign, const Catalogue& catalogue,
                                             const History& history,
                                             const std::vector<Values>& points);

}  // namespace gaintune
