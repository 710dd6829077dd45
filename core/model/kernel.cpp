#include "core/model/kernel.hpp"

namespace gaintune {
namespace {

template <class Numbers>
Numbers checked(Numbers numbers) {
  if (!std::isfinite(numbers.sum())) throw NumericalError("the kernel's values are not finite");
  return numbers;
}

}  // namespace

std::span<const gt_prior> Kernel::priors() const {
  size_t count = 0;
  const gt_prior* priors = instance_->functions<gt_kernel>().priors(instance_->self(), &count);
  return {priors, count};
}

Matrix Kernel::covariance(const Vector& theta, const Points& a, const Points& b) const {
  Matrix out(a.rows(), b.rows());
  instance_->call(&gt_kernel::covariance, theta.data(), a.data(), count_of(a), b.data(),
                  count_of(b), out.data());
  return checked(std::move(out));
}

Field Kernel::variance(const Vector& theta, const Points& points, Gradients gradients) const {
  Field out = field_for(points, gradients);
  instance_->call(&gt_kernel::variance, theta.data(), points.data(), count_of(points),
                  out.value.data(), out.gradient.data());
  return {checked(std::move(out.value)), checked(std::move(out.gradient))};
}

Vector Kernel::theta_gradient(const Vector& theta, const Points& points,
                              const Matrix& weights) const {
  Vector out(theta.size());
  instance_->call(&gt_kernel::theta_gradient, theta.data(), points.data(), count_of(points),
                  weights.data(), out.data());
  return checked(std::move(out));
}

Matrix Kernel::point_gradient(const Vector& theta, const Points& a, const Points& b,
                              const Matrix& weights) const {
  Matrix out(b.rows(), b.cols());
  instance_->call(&gt_kernel::point_gradient, theta.data(), a.data(), count_of(a), b.data(),
                  count_of(b), weights.data(), out.data());
  return checked(std::move(out));
}

}  // namespace gaintune
