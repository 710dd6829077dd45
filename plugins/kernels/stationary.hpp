#pragma once

#include <vector>

#include "core/numerics/matrix.hpp"
#include "gaintune/kernel.hpp"

namespace gaintune {

/// k(a, b) = amplitude^2 Profile::value(|(a - b) / lengthscales|^2), with a lengthscale for each
/// coordinate. theta holds the logarithms of the lengthscales, then that of the amplitude.
/// Profile::slope is the derivative of Profile::value.
template <class Profile>
class Stationary {
 public:
  static sdk::About about() { return {"1.0", Profile::summary}; }

  Stationary(Value /*settings*/, const gt_context& context) : dimensions_(context.dimensions) {
    // Distances in the cube grow as the root of its dimension, and so must the lengthscales
    // (Hvarfner, Hellsten and Nardi 2024).
    const double usual = 0.3 * std::sqrt(static_cast<double>(dimensions_));
    priors_.assign(dimensions_, {std::log(usual), 0.8, std::log(0.02), std::log(50.0)});
    priors_.push_back({0, 0.8, std::log(0.1), std::log(30.0)});
  }

  const std::vector<gt_prior>& priors() const { return priors_; }

  void covariance(const double* theta, const double* a, size_t a_count, const double* b,
                  size_t b_count, double* out) const {
    const Array distance = squared_distances(scaled(theta, a, a_count), scaled(theta, b, b_count));
    Eigen::Map<Array>(out, distance.rows(), distance.cols()) =
        height(theta) * Profile::value(distance);
  }

  void variance(const double* theta, const double* /*points*/, size_t count, double* out,
                double* gradient) const {
    std::fill_n(out, count, height(theta));
    if (gradient != nullptr) std::fill_n(gradient, count * dimensions_, 0.0);
  }

  void theta_gradient(const double* theta, const double* points, size_t count,
                      const double* weights, double* out) const {
    const Points a = scaled(theta, points, count);
    const Array distance = squared_distances(a, a);
    const Array weighted = height(theta) * view(weights, count, count).array();
    const Matrix pull = weighted * Profile::slope(distance);
    // The sum of pull(i, j) (a_i - a_j)^2 for each coordinate, with the square multiplied out.
    const Vector margins = pull.rowwise().sum() + pull.colwise().sum().transpose();
    const Matrix spread =
        a.array() * (a.array().colwise() * margins.array() - 2 * (pull * a).array());
    copy_out(-2 * spread.colwise().sum(), out);
    out[dimensions_] = 2 * (weighted * Profile::value(distance)).sum();
  }

  void point_gradient(const double* theta, const double* a_points, size_t a_count,
                      const double* b_points, size_t b_count, const double* weights,
                      double* out) const {
    const Points a = scaled(theta, a_points, a_count);
    const Points b = scaled(theta, b_points, b_count);
    const Matrix pull =
        (view(weights, a_count, b_count).array() * Profile::slope(squared_distances(a, b)))
            .transpose();
    const Matrix away = pull.rowwise().sum().asDiagonal() * b - pull * a;
    copy_out(away * (2 * height(theta) * inverse_lengthscales(theta)).asDiagonal(), out);
  }

 private:
  using Array = Eigen::ArrayXXd;

  double height(const double* theta) const { return std::exp(2 * theta[dimensions_]); }

  Vector inverse_lengthscales(const double* theta) const {
    return (-view(theta, dimensions_).array()).exp();
  }

  Points scaled(const double* theta, const double* points, size_t count) const {
    return view(points, count, dimensions_) * inverse_lengthscales(theta).asDiagonal();
  }

  static Array squared_distances(const Points& a, const Points& b) {
    Array distance = Array::Zero(a.rows(), b.rows());
    for (Index j = 0; j < b.rows(); ++j) {
      for (Index d = 0; d < a.cols(); ++d) distance.col(j) += (a.col(d).array() - b(j, d)).square();
    }
    return distance;
  }

  size_t dimensions_;
  std::vector<gt_prior> priors_;
};

/// exp(-x), floored where the products that follow would turn denormal, and slow.
inline Eigen::ArrayXXd decay(const Eigen::ArrayXXd& x) { return (-x.min(100)).exp(); }

}  // namespace gaintune
