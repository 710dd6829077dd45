#pragma once

#include <optional>

#include "core/search/evidence.hpp"

namespace gaintune {

/// What is to meet a constraint: the metric's mean, with room for its noise, or one more reading.
enum class Judged { mean, reading };

/// A constrained metric as the completed trials show it. With a guide, which it refers to, the
/// process is of what the twin gets wrong.
class ConstraintModel {
 public:
  ConstraintModel(const Kernel& kernel, const Evidence& evidence, Bound bound, const Guide* guide);

  /// That the metric is within its bounds; 0 while it has never been finite.
  Field log_chance(const Points& points, Gradients gradients, Judged judged) const;

 private:
  /// Linear near the bound and logarithmic far from it, where a run that diverged may lie.
  double squeezed(double reading) const { return std::asinh((reading - edge_) / usual_); }
  /// What the twin says, on that scale.
  Field replayed(const Points& points, Gradients gradients) const;

  Bound bound_;
  double edge_, usual_ = 1;
  const Guide* guide_;
  std::optional<size_t> place_;  ///< Among the guide's metrics.
  Standardiser scale_;
  std::optional<GaussianProcess> process_;
};

}  // namespace gaintune
