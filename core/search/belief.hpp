#pragma once

#include <optional>
#include <vector>

#include "core/model/stability.hpp"
#include "core/search/evidence.hpp"
#include "core/search/trust.hpp"

namespace gaintune {

/// All that the search believes: the cost, the chance of instability, and the constraints. With a
/// guide, which it refers to, each of those starts from the twin's replay.
class Belief {
 public:
  /// Needs a completed trial. Throws NumericalError.
  Belief(const Campaign& campaign, const Kernel& kernel, const Evidence& evidence,
         const Guide* guide = nullptr);

  /// Of the cost, in the model's units. It includes a stand-in at each failed or pending trial.
  Prediction predict(const Points& points, Gradients gradients) const;
  /// The same from the completed trials alone.
  Prediction estimate(const Points& points) const;
  /// The uncertain part of a prediction.
  const GaussianProcess& cost() const { return cost_; }
  bool guided() const { return guide_ != nullptr; }
  const CostModel& model() const { return model_; }
  /// That a trial is stable.
  Field log_chance_stable(const Points& points, Gradients gradients) const;
  /// That it meets the constraints.
  Field log_chance_feasible(const Points& points, Gradients gradients) const;
  /// Of both.
  Field log_chance(const Points& points, Gradients gradients) const;
  /// Unlike the search, this does not take it for granted that all is stable until a trial fails.
  Vector chance_unstable(const Points& points) const;
  Expected forecast(const Vector& point) const;

  /// The completed trials' points: the feasible ones by modelled cost, then the others by their
  /// chance of being feasible.
  const Points& ranked() const { return ranked_; }
  /// The value to improve on.
  double incumbent() const { return incumbent_; }

 private:
  struct Constraint {
    /// Linear near the bound and logarithmic far from it, where a run that diverged may lie.
    double squeezed(double reading) const { return std::asinh((reading - edge) / usual); }
    /// What the twin says, on that scale.
    Field guessed(const Guess& guess) const;

    Bound bound;
    double edge, usual;
    std::optional<size_t> replayed = {};  ///< Its place among the twin's metrics.
    Standardiser scale = {};
    std::optional<GaussianProcess> metric = {};
  };

  GaussianProcess with_stand_ins(const Kernel& kernel, const Evidence& evidence) const;
  void learn(const Kernel& kernel, const Evidence& evidence, const Bound& bound);
  void rank(const Evidence& evidence);

  const Guide* guide_;
  CostModel model_;
  GaussianProcess cost_;
  std::optional<Stability> stability_;
  std::vector<Constraint> constraints_;
  Points ranked_;
  double incumbent_ = 0;
};

}  // namespace gaintune
