#pragma once

#include "core/numerics/matrix.hpp"

namespace gaintune {

/// Shifts and scales to zero mean and unit variance.
struct Standardiser {
  Standardiser(double middle = 0, double size = 1) : centre(middle), spread(size) {}
  explicit Standardiser(const Vector& values);

  double operator()(double value) const { return (value - centre) / spread; }
  Vector operator()(const Vector& values) const { return (values.array() - centre) / spread; }

  double centre, spread;
};

/// Costs as the model sees them, called levels. Near instability a controller's cost grows by
/// decades, and a Gaussian process would spend itself on that. So it models log(cost - lowest +
/// offset), less that of the lowest: the plain logarithm where costs are safely positive, and a
/// gentler one where they are near zero or below. Far above the best a second logarithm takes over,
/// so that a run that diverged cannot flatten all the rest.
class Warp {
 public:
  /// The second logarithm begins at the level `knee`.
  explicit Warp(const Vector& costs, double knee = 2);
  /// One whose offset is so large that it does not bend these costs.
  static Warp straight(const Vector& costs);

  /// The rise in level for a unit of cost, at the lowest.
  double slope() const { return 1 / offset_; }
  /// Of any finite cost, seen or not.
  double level(double cost) const;
  Vector operator()(const Vector& costs) const;
  double cost_at(double level) const;
  /// The two halves of `level`: the first logarithm, then the second.
  double logarithm(double cost) const;
  Field levels(Field logarithms) const;

 private:
  double bent(double logarithm) const;

  double lowest_, offset_, knee_;
};

}  // namespace gaintune
