// What the model expects at points that may never have been tried.
#pragma once

#include "core/loader/catalogue.hpp"
#include "core/search/outlook.hpp"

namespace gaintune {

/// The mean cost, with its 95% interval.
struct CostInterval {
  double mean, low, high;
};

struct Forecast {
  CostInterval cost;  ///< If the trial is stable.
  double unstable;    ///< The chance.
};

/// An outlook that owns its parts, for asking about a campaign. It refers to the campaign and the
/// history.
class Predictor {
 public:
  /// `traces` are those of `lesson_trials`.
  Predictor(const Campaign& campaign, const Catalogue& catalogue, const History& history,
            const Traces& traces);

  const Space& space() const { return space_; }
  const Evidence& evidence() const { return evidence_; }
  /// Null if no trial has been completed.
  const Belief* belief() const { return outlook_.leading(); }

  // These need a belief.
  std::vector<CostInterval> costs_at(const Points& points) const;
  CostInterval cost_of(const Trial& trial) const;
  /// From the readings at this trial's parameters, of which it must be one, and the model's noise.
  /// That suits a trial that was not picked for its cost, and lies where the model is least exact.
  CostInterval readings_like(const Trial& trial, const History& history) const;

 private:
  Space space_;
  Evidence evidence_;
  Kernel kernel_;
  GainsFor gains_for_;
  Outlook outlook_;
};

/// One for each of `points`. Nothing if no trial has been completed.
std::optional<std::vector<Forecast>> predict(const Campaign& campaign, const Catalogue& catalogue,
                                             const History& history,
                                             const std::vector<Values>& points,
                                             const Traces& traces = {});

}  // namespace gaintune
