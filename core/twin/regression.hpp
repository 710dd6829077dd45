// Least squares over episodes that share their disturbances.
//
// A load step comes at the same instant of every episode, and the controller answers it, so a plain
// fit would credit the output with the load's doing. Here the error of sample k in episode e is
// d(k) + noise(e, k). Differences between episodes are free of d, and count in full. The mean over
// the episodes counts only as far as d proves small, and its slow part not at all.
#pragma once

#include <vector>

#include "core/numerics/matrix.hpp"

namespace gaintune {

/// The posterior of one target's coefficients.
struct Coefficients {
  Vector mean;
  Matrix root;   ///< Of the covariance, which is root' root.
  double noise;  ///< The variance of the errors.
};

class Regression {
 public:
  /// A matrix for each episode, with a column for each sample: the features, then the targets.
  Regression(std::vector<Matrix> episodes, Index targets);

  /// The weighted sum of the columns' outer products.
  const Matrix& moments() const { return moments_; }
  /// How many samples stand behind that.
  double count() const { return count_; }

  /// For each target, on the first `groups.size()` features. Those of one group share the scale of
  /// their prior, which is found from the evidence in so many `rounds` (MacKay 1992).
  std::vector<Coefficients> solve(const std::vector<Index>& groups, int rounds) const;
  /// Weighs each episode, and each stretch of their mean, by how well `fit` explains it.
  void reweigh(const std::vector<Coefficients>& fit);

 private:
  Index block_start(Index block) const { return block * mean_.cols() / blocks_; }
  void average();
  void sum_moments();

  std::vector<Matrix> episodes_, squares_;
  Index targets_, blocks_;
  Vector weights_;  ///< Of the episodes.
  Vector totals_;   ///< Of the weights, at each sample.
  Matrix mean_;     ///< Over the episodes.
  Matrix ripple_;   ///< That, less its mean over each block.
  Vector shares_;   ///< How far each block of the ripple counts.
  Matrix moments_;
  double count_ = 0;
};

}  // namespace gaintune
