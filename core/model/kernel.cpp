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

Matrix Kernel::lower_covariance(const Vector& theta, const Points& points) const {
  constexpr Index strip = 32;
  const Index count = points.rows();
  if (count <= 2 * strip) return covariance(theta, points, points);
  Matrix out(count, count);
  for (Index first = 0; first < count; first += strip) {
    const Index width = std::min(strip, count - first);
    out.block(first, first, count - first, width) =
        covariance(theta, points.bottomRows(count - first), points.middleRows(first, width));
  }
  return out;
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

bool Kernel::has_structure() const {
  return instance_->functions<gt_kernel>().restructure != nullptr;
}

Vector Kernel::restructured(Vector theta, const Points& points, const Vector& values,
                            const Vector& noise) const {
  instance_->call(&gt_kernel::restructure, theta.data(), points.data(), count_of(points),
                  values.data(), noise.data());
  return checked(std::move(theta));
}

}  // namespace gaintune
