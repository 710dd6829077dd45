#pragma once

#include <memory>
#include <span>

#include "core/loader/instance.hpp"
#include "core/numerics/matrix.hpp"

namespace gaintune {

/// A kernel plugin, on Eigen's types. See gt_kernel. What the plugin wrote is checked to be finite.
class Kernel {
 public:
  explicit Kernel(Instance instance) : instance_(std::make_shared<Instance>(std::move(instance))) {}

  std::span<const gt_prior> priors() const;
  Matrix covariance(const Vector& theta, const Points& a, const Points& b) const;
  /// Of the points with themselves. The entries above the diagonal are not set.
  Matrix lower_covariance(const Vector& theta, const Points& points) const;
  Field variance(const Vector& theta, const Points& points, Gradients gradients) const;
  Vector theta_gradient(const Vector& theta, const Points& points, const Matrix& weights) const;
  Matrix point_gradient(const Vector& theta, const Points& a, const Points& b,
                        const Matrix& weights) const;
  bool has_structure() const;
  Vector restructured(Vector theta, const Points& points, const Vector& values,
                      const Vector& noise) const;

 private:
  std::shared_ptr<const Instance> instance_;
};

}  // namespace gaintune
