#include "core/model/gaussian_process.hpp"

#include <numbers>

#include "core/numerics/cholesky.hpp"

namespace gaintune {

GaussianProcess::GaussianProcess(Kernel kernel, const Hyperparameters& hyperparameters,
                                 Observations data)
    : kernel_(std::move(kernel)),
      theta_(hyperparameters.head(hyperparameters.size() - 1)),
      noise_variance_(std::exp(2 * hyperparameters(theta_.size()))),
      data_(std::move(data)) {
  Matrix covariance = kernel_.covariance(theta_, points(), points());
  covariance.diagonal().array() += noise_variance_;
  if (data_.extra_noise.size() > 0) covariance.diagonal() += data_.extra_noise;
  whitener_ = inverse_cholesky(covariance);
  const Vector ones = whitener_.rowwise().sum();
  const Vector values = whitener_ * data_.values;
  mean_ = ones.dot(values) / ones.squaredNorm();
  weights_ = whitener_.transpose() * (values - mean_ * ones);
}

double GaussianProcess::log_likelihood() const {
  const auto count = static_cast<double>(weights_.size());
  return whitener_.diagonal().array().log().sum() -
         (weights_.dot(data_.values) + count * std::log(2 * std::numbers::pi)) / 2;
}

Vector GaussianProcess::log_likelihood_gradient() const {
  // The derivative in K. That in the mean is zero, since the mean is at its best.
  Matrix slope = weights_ * weights_.transpose();
  slope = (slope - lower_transposed_times(whitener_, whitener_)) / 2;
  Vector gradient(theta_.size() + 1);
  gradient << kernel_.theta_gradient(theta_, points(), slope), 2 * noise_variance_ * slope.trace();
  return gradient;
}

Prediction GaussianProcess::predict(const Points& points, Gradients gradients) const {
  const Matrix cross = kernel_.covariance(theta_, data_.points, points);
  const Matrix white = lower_times(whitener_, cross);
  Prediction result{{(cross.transpose() * weights_).array() + mean_, {}},
                    kernel_.variance(theta_, points, gradients)};
  Vector& variance = result.variance.value;
  variance = (variance - white.colwise().squaredNorm().transpose()).cwiseMax(1e-12);
  if (gradients == Gradients::yes) {
    result.mean.gradient =
        kernel_.point_gradient(theta_, data_.points, points, weights_.replicate(1, points.rows()));
    result.variance.gradient -=
        2 * kernel_.point_gradient(theta_, data_.points, points,
                                   lower_transposed_times(whitener_, white));
  }
  return result;
}

const Matrix& GaussianProcess::solved_for(const Points& a) const {
  if (anchors_.rows() != a.rows() || anchors_ != a) {
    const Matrix white = lower_times(whitener_, kernel_.covariance(theta_, points(), a));
    solved_anchors_ = lower_transposed_times(whitener_, white);
    anchors_ = a;
  }
  return solved_anchors_;
}

Matrix GaussianProcess::covariance(const Points& a, const Points& b) const {
  return kernel_.covariance(theta_, a, b) -
         solved_for(a).transpose() * kernel_.covariance(theta_, points(), b);
}

Matrix GaussianProcess::covariance_gradient(const Points& a, const Points& b,
                                            const Matrix& weights) const {
  return kernel_.point_gradient(theta_, a, b, weights) -
         kernel_.point_gradient(theta_, points(), b, solved_for(a) * weights);
}

}  // namespace gaintune
