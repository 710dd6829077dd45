#pragma once

#include <optional>
#include <vector>

#include "core/model/stability.hpp"
#include "core/search/evidence.hpp"

namespace gaintune {

/// All that the search believes: the cost, the chance of instability, and the constraints.
class Belief {
 public:
  /// Needs a completed trial. Throws NumericalError.
  Belief(const Kernel& kernel, const Evidence& evidence, const std::vector<Bound>& constraints);

  /// Includes a stand-in cost at each failure.
  const GaussianProcess& cost() const { return cost_; }
  const Hyperparameters& hyperparameters() const { return hyperparameters_; }
  /// That a trial is stable and meets the constraints.
  Field log_chance(const Points& points, Gradients gradients) const;

  /// The completed trials' points: the feasible ones by modelled cost, then the others by their
  /// chance of being feasible.
  const Points& ranked() const { return ranked_; }
  /// The value to improve on.
  double incumbent() const { return incumbent_; }

 private:
  struct Constraint {
    GaussianProcess metric;
    double min, max;
  };

  Belief(const Kernel& kernel, const Evidence& evidence, const CostModel& model);
  void learn(const Kernel& kernel, const Evidence& evidence, const Bound& bound);
  void rank(const Evidence& evidence);

  Hyperparameters hyperparameters_;
  GaussianProcess cost_;
  std::optional<Stability> stability_;
  std::vector<Constraint> constraints_;
  Points ranked_;
  double incumbent_ = 0;
};

}  // namespace gaintune
