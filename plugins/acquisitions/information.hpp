// What a trial tells about the optimum, by the symmetry of mutual information: how much knowing the
// optimum would narrow the trial's reading. Max-value, Joint and Predictive Entropy Search differ
// only in what they suppose known.
#pragma once

#include <vector>

#include "core/numerics/product.hpp"
#include "plugins/acquisitions/posterior.hpp"

namespace gaintune {

/// The normal belief that remains once something is supposed about the optimum. Let c be the
/// covariances of the cost at a point with that at some landmarks, and h = effects c. Then h(0) is
/// the shift of the point's mean, h(1) its covariance with the minimum, and the rest of h, squared
/// and summed, the fall in its variance.
struct Hypothesis {
  double minimum_mean, minimum_variance;
  std::vector<Index> landmarks = {};
  Matrix effects = Matrix(2, 0);
};

struct Hypotheses {
  Points landmarks;
  std::vector<Hypothesis> each;
};

class InformationGain {
 public:
  InformationGain(const Posterior& posterior, Hypotheses hypotheses);

  /// In nats, of one noisy trial at each point: the mean over the hypotheses. Under each, the cost
  /// there is also cut off at the minimum, and taken as normal with the variance that is left.
  Field operator()(const Points& points, Gradients gradients) const;

 private:
  Posterior posterior_;
  Hypotheses hypotheses_;
  std::vector<Packed> effects_, transposed_effects_;
};

}  // namespace gaintune
