// Entropy Search (Hennig and Schuler 2012): a trial is worth what it is expected to reveal about
// where the minimum lies.
#pragma once

#include "core/numerics/normal.hpp"
#include "plugins/acquisitions/representers.hpp"

namespace gaintune {

/// p_min: the chance of each entry of a normal vector to be its smallest.
struct MinimumBelief {
  Vector log_probability;  ///< Normalised. Minus infinity for an entry that has no chance.
  Matrix gradient;         ///< Row k: of entry k's logarithm, before normalising, in the mean.
  double total;            ///< Before normalising; 1 if expectation propagation were exact.
};

/// Throws NumericalError if no entry has a chance.
MinimumBelief minimum_belief(const Vector& mean, const Matrix& covariance, double tolerance);

class EntropyGain {
 public:
  EntropyGain(const Posterior& posterior, const Representers& representers, Index innovations);

  /// The expected fall, in nats, of the entropy of p_min, from one noisy trial at each point.
  Field operator()(const Points& points, Gradients gradients) const;

 private:
  /// For a trial that pulls log p_min by `pull` per unit of innovation. Writes the derivative in
  /// `pull` to `slope`, unless that is null.
  double gain(const Vector& pull, Vector* slope) const;

  Posterior posterior_;
  Points representers_;
  Quadrature innovations_;
  // Of the representers that have a chance:
  Vector log_probability_, log_density_;
  Matrix sensitivity_;
  double negative_entropy_ = 0;
};

}  // namespace gaintune
