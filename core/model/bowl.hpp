// What a controller's cost looks like. Each way of doing badly (too slow, too noisy, too lightly
// damped) adds a term that goes as powers of the gains. So on log scales, the logarithm of the cost
// is near to
//
//     log sum over k of exp(a_k + b_k . x),
//
// which is convex: a valley of any slant, with walls that stay walls. A Gaussian process knows none
// of that. Several such functions are each drawn from a prior and then fitted to noisy copies of
// the trials, and so stand for the posterior (randomised maximum likelihood).
#pragma once

#include <cstdint>
#include <vector>

#include "core/numerics/matrix.hpp"

namespace gaintune {

struct BowlData {
  Points points;
  Vector logarithms;  ///< Of the costs.
  Points failures;    ///< Known only to be costly.
  Vector centre;      ///< The best point,
  double floor;       ///< and the logarithm that is expected there.
  double noise;       ///< The standard deviation of a logarithm.
};

class Bowl {
 public:
  Bowl(const BowlData& data, uint64_t seed);

  /// The logarithm of the cost by each of the functions.
  std::vector<Field> draws(const Points& points, Gradients gradients) const;

 private:
  Vector centre_;
  std::vector<Matrix> functions_;  ///< A column for each term: b_k, then a_k.
};

}  // namespace gaintune
