// Costs drawn from the posterior, and their minima, for any kernel.
#pragma once

#include <cstdint>
#include <vector>

#include "plugins/acquisitions/posterior.hpp"

namespace gaintune {

/// A row for each path.
struct Optima {
  Points points;
  Vector values;
  /// In that path's world, trials succeed just where the log chance is at least this.
  Vector bars;
};

/// Each path is an exact joint draw at some anchors, which lie where the minimum may well be, and
/// between them the posterior mean given that draw.
class Paths {
 public:
  Paths(const Posterior& posterior, Index count, uint64_t seed);

  const Points& anchors() const { return anchors_; }

  /// Row i of `points` is looked up on path `paths[i]`.
  Field at(const Points& points, const std::vector<Index>& paths, Gradients gradients) const;

  /// Among the points that the parameters allow and at which a trial succeeds.
  Optima optima() const;

 private:
  Points descend(const Points& starts) const;

  Posterior posterior_;
  Points anchors_;
  Matrix weights_;  ///< Of the covariances with the anchors; a column for each path.
  Matrix values_;   ///< At the anchors.
  Vector luck_;     ///< The logarithm of a uniform number for each path.
};

}  // namespace gaintune
