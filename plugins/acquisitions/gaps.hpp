#pragma once

#include <vector>

#include "core/numerics/matrix.hpp"

namespace gaintune {

/// The entries of a normal vector, each less entry k. That one is the smallest if all are positive.
/// It refers to the vector's covariance.
class Gaps {
 public:
  Gaps(const Vector& mean, const Matrix& covariance, Index k)
      : covariance_(covariance), k_(k), mean_(mean.array() - mean(k)) {
    const Vector spread =
        covariance.diagonal().array() + covariance(k, k) - 2 * covariance.col(k).array();
    deviations_ = mean_.array() / spread.array().max(1e-300).sqrt();
  }

  /// By which a gap's mean lies above zero.
  double deviations(Index i) const { return deviations_(i); }
  double fewest_deviations() const { return deviations_.minCoeff(); }

  Vector mean(const std::vector<Index>& some) const { return mean_(some); }

  Matrix covariance(const std::vector<Index>& some) const {
    const Vector shared = covariance_(some, k_).array() - covariance_(k_, k_) / 2;
    Matrix result = covariance_(some, some);
    result.colwise() -= shared;
    result.rowwise() -= shared.transpose();
    return result;
  }

 private:
  const Matrix& covariance_;
  Index k_;
  Vector mean_, deviations_;
};

}  // namespace gaintune
