#pragma once

#include <optional>
#include <vector>

#include "core/model/bowl.hpp"
#include "core/model/stability.hpp"
#include "core/search/constraint.hpp"
#include "core/search/forecast.hpp"

namespace gaintune {

/// All that the search believes: the cost, the chance of instability, and the constraints. With a
/// guide, which it refers to, each of those starts from the twin's replay. Without one, the default
/// search pools its process with a bowl.
class Belief {
 public:
  /// Needs a completed trial. Throws NumericalError.
  Belief(const Campaign& campaign, const Kernel& kernel, const Evidence& evidence,
         const Guide* guide = nullptr);

  /// Of the cost, in the model's units. It includes a stand-in at each failed or pending trial.
  Prediction predict(const Points& points, Gradients gradients) const;
  /// From the completed trials alone, and with no faith in a bowl.
  Prediction estimate(const Points& points) const;
  /// The process within a prediction.
  const GaussianProcess& cost() const { return stood_in_ ? *stood_in_ : model_.process; }
  const CostModel& model() const { return model_; }
  bool guided() const { return guide_ != nullptr; }

  /// That a trial meets the constraints.
  Field log_chance_feasible(const Points& points, Gradients gradients,
                            Judged judged = Judged::mean) const;
  /// That it is also stable. The default search counts that part several times over.
  Field log_chance(const Points& points, Gradients gradients) const;
  /// Unlike the search, this does not take it for granted that all is stable until a trial fails.
  Vector chance_unstable(const Points& points) const;

  /// The completed trials' points: the feasible ones by modelled cost, then the others by their
  /// chance of being feasible. In each, those outside the present ranges come last.
  const Points& ranked() const { return ranked_; }
  /// Whether `point` is among them. With the twin those are only the trials near the best, far from
  /// which the belief is not exact.
  bool holds(const Vector& point) const;
  /// The value to improve on.
  double incumbent() const { return incumbent_; }

  Expected forecast(const Vector& point) const;
  /// How far the mean cost might yet fall, as a fraction of the best: a bound that each of the
  /// leading `candidates` has one chance in twenty of passing.
  double headroom(const std::vector<Vector>& candidates) const;

 private:
  void stand_in(const Evidence& evidence);
  void fit_bowl(const Evidence& evidence, uint64_t seed);
  Prediction predict_by_bowl(const Points& points, Gradients gradients) const;
  Field log_chance_stable(const Points& points, Gradients gradients) const;
  void rank(const Campaign& campaign, const Evidence& evidence);

  bool textbook_;
  const Guide* guide_;
  CostModel model_;
  std::optional<GaussianProcess> stood_in_;
  std::optional<Bowl> bowl_;
  std::optional<Stability> stability_;
  mutable std::optional<Stability> unrefuted_;  ///< In its place, while no trial has failed.
  std::vector<ConstraintModel> constraints_;
  Points ranked_, pending_;
  Vector spans_;
  double incumbent_ = 0;
};

}  // namespace gaintune
