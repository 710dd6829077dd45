#pragma once

#include <vector>

#include "core/model/gaussian_process.hpp"
#include "core/search/guide.hpp"

namespace gaintune {

/// Where a trial was, by the values that the rig really applied.
Vector place_of(const Space& space, const Trial& trial);

/// The trials that the search may learn from. It points into the history.
struct Evidence {
  Evidence(const Space& space, const History& history);

  std::vector<const Trial*> completed;
  Points points;  ///< Of `completed`.
  Vector costs;
  Points failures;
  Points pending;                  ///< Of the trials that are on a rig or handed out.
  std::optional<double> headroom;  ///< The last that the search found.
  Vector latest;  ///< The point of the last trial of either kind; empty if there is none.
  Hyperparameters hyperparameters;  ///< The last that the search found; may be empty.

  /// With only the `most` completed trials that are nearest to `centre`.
  Evidence round(const Vector& centre, Index most) const;
  /// With only these rows of the completed trials.
  Evidence only(const std::vector<Index>& rows) const;
  bool failed_at(const Vector& point) const;
  /// The rows of `points` that are fit to use: feasible, within the ranges, and never unstable.
  std::vector<Index> usable(const Campaign& campaign) const;
  /// Of those, the one that measured lowest.
  std::optional<Index> cheapest(const Campaign& campaign) const;
};

/// The cost as the completed trials show it. There must be one at least. With a guide, the process
/// is of what the twin gets wrong.
struct CostModel {
  CostModel(const Campaign& campaign, const Kernel& kernel, const Evidence& evidence,
            const Guide* guide = nullptr);

  /// From the model's units.
  double cost_at(double value) const { return warp.cost_at(scale.centre + scale.spread * value); }
  /// The mean of the costs measured where the model's value is `value`.
  double mean_cost(double value) const {
    return cost_at(value + scale.spread * process.noise_variance() / 2);
  }

  Warp warp;
  Standardiser scale;  ///< From levels to the model's units.
  Observations data;
  Hyperparameters hyperparameters;
  GaussianProcess process;
};

/// Up to `most` rows, evenly spread over the order of `points`.
Points spread_rows(const Points& points, Index most);

}  // namespace gaintune
