#include "core/model/gaussian_process.hpp"

#include <algorithm>
#include <numbers>

namespace gaintune {
namespace {

/// Points whose covariances with the basis stay in the cache together.
constexpr Index batch_points = 64;

Condensed condense(const Kernel& kernel, const Vector& theta, const Observations& data,
                   double noise_variance) {
  const Index count = data.values.size();
  if (count <= GaussianProcess::most_exact) {
    return condense_exactly(kernel, theta, data, noise_variance);
  }
  // This keeps count * size^2, and so the time, the same from 3,000 to 12,000 observations.
  const auto size = static_cast<Index>(std::sqrt(3e9 / static_cast<double>(count)));
  return condense_onto(std::clamp<Index>(size, 500, 1000), kernel, theta, data, noise_variance);
}

}  // namespace

GaussianProcess::GaussianProcess(Kernel kernel, const Hyperparameters& hyperparameters,
                                 Observations data)
    : kernel_(std::move(kernel)),
      theta_(hyperparameters.head(hyperparameters.size() - 1)),
      noise_variance_(std::exp(2 * hyperparameters(theta_.size()))),
      data_(std::move(data)),
      model_(condense(kernel_, theta_, data_, noise_variance_)) {}

GaussianProcess::GaussianProcess(const GaussianProcess& like, Observations data, Condensed model)
    : kernel_(like.kernel_),
      theta_(like.theta_),
      noise_variance_(like.noise_variance_),
      data_(std::move(data)),
      model_(std::move(model)) {}

GaussianProcess GaussianProcess::extended(const Points& points, const Vector& values) const {
  const Index total = data_.values.size() + values.size();
  Observations all{Points(total, points.cols()), Vector(total), Vector::Zero(total)};
  all.points << data_.points, points;
  all.values << data_.values, values;
  all.extra_noise.head(data_.extra_noise.size()) = data_.extra_noise;
  Condensed model = conditioned(model_, kernel_, theta_, {points, values}, noise_variance_);
  if (exact()) fit_mean(model, all.values);
  return {*this, std::move(all), std::move(model)};
}

void GaussianProcess::require_exact() const {
  if (!exact()) throw std::logic_error("a condensed model has no likelihood");
}

double GaussianProcess::log_likelihood() const {
  require_exact();
  const auto count = static_cast<double>(data_.values.size());
  return model_.whitener.diagonal().array().log().sum() -
         (model_.weights.dot(data_.values) + count * std::log(2 * std::numbers::pi)) / 2;
}

Vector GaussianProcess::log_likelihood_gradient() const {
  require_exact();
  // The derivative in K is (weights weights' - K^-1) / 2, here folded onto its lower triangle.
  // That in the mean is zero, since the mean is at its best.
  Matrix slope = lower_gram(model_.whitener, -1);
  const Index count = slope.rows();
  for (Index j = 0; j < count; ++j) {
    slope.col(j).head(j).setZero();
    slope.col(j).tail(count - j) += model_.weights(j) * model_.weights.tail(count - j);
    slope(j, j) /= 2;
  }
  Vector gradient(theta_.size() + 1);
  gradient << kernel_.theta_gradient(theta_, points(), slope), 2 * noise_variance_ * slope.trace();
  return gradient;
}

Matrix GaussianProcess::prior_with_basis(const Points& points) const {
  return kernel_.covariance(theta_, model_.basis, points);
}

Matrix GaussianProcess::whiten(const Matrix& cross) const {
  if (!whitener_) whitener_ = Packed({model_.whitener, Shape::lower});
  return *whitener_ * cross;
}

Matrix GaussianProcess::solve(const Matrix& white) const {
  if (!transposed_whitener_) {
    transposed_whitener_ = Packed({model_.whitener.transpose(), Shape::upper});
  }
  return *transposed_whitener_ * white;
}

Vector GaussianProcess::mean(const Points& points) const {
  Vector means(points.rows());
  for (Index first = 0; first < points.rows(); first += batch_points) {
    const Index count = std::min(batch_points, points.rows() - first);
    const Matrix cross = prior_with_basis(points.middleRows(first, count));
    means.segment(first, count) = cross.transpose().lazyProduct(model_.weights);
  }
  return means.array() + model_.level;
}

Prediction GaussianProcess::predict(const Points& points, Gradients gradients) const {
  Prediction result{field_for(points, gradients), kernel_.variance(theta_, points, gradients)};
  for (Index first = 0; first < points.rows(); first += batch_points) {
    const Index count = std::min(batch_points, points.rows() - first);
    const Points some = points.middleRows(first, count);
    const Matrix cross = prior_with_basis(some);
    const Matrix white = whiten(cross);
    for (Index j = 0; j < count; ++j) {
      result.mean.value(first + j) = model_.level + cross.col(j).dot(model_.weights);
      double& variance = result.variance.value(first + j);
      variance = std::max(variance - white.col(j).squaredNorm(), 1e-12);
    }
    if (gradients == Gradients::no) continue;
    result.mean.gradient.middleRows(first, count) =
        kernel_.point_gradient(theta_, model_.basis, some, model_.weights.replicate(1, count));
    result.variance.gradient.middleRows(first, count) -=
        2 * kernel_.point_gradient(theta_, model_.basis, some, solve(white));
  }
  return result;
}

const GaussianProcess::Anchors& GaussianProcess::anchored(const Points& a) const {
  if (!anchors_ || anchors_->points.rows() != a.rows() || anchors_->points != a) {
    const Matrix solved = solve(whiten(prior_with_basis(a)));
    anchors_ = {a, Packed(solved), Packed(solved.transpose())};
  }
  return *anchors_;
}

Matrix GaussianProcess::covariance(const Points& a, const Points& b) const {
  Matrix result = kernel_.covariance(theta_, a, b);
  for (Index first = 0; first < b.rows(); first += batch_points) {
    const Index count = std::min(batch_points, b.rows() - first);
    anchored(a).transposed.multiply(prior_with_basis(b.middleRows(first, count)), -1,
                                    Packed::Mode::add, result.middleCols(first, count));
  }
  return result;
}

Matrix GaussianProcess::covariance_gradient(const Points& a, const Points& b,
                                            const Matrix& weights) const {
  return kernel_.point_gradient(theta_, a, b, weights) -
         kernel_.point_gradient(theta_, model_.basis, b, anchored(a).solved * weights);
}

}  // namespace gaintune
