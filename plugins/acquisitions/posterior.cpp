#include "plugins/acquisitions/posterior.hpp"

#include "gaintune/glue.hpp"

namespace gaintune {

Box Posterior::box() const {
  return {view(model_->lower, model_->dimensions), view(model_->upper, model_->dimensions)};
}

Points Posterior::points_at(const double* data, size_t count) const {
  return view(data, count, model_->dimensions);
}

Prediction Posterior::predict(const Points& points, Gradients gradients) const {
  Prediction out{field_for(points, gradients), field_for(points, gradients)};
  sdk::call(model_->predict, model_->host, points.data(), count_of(points), out.mean.value.data(),
            out.variance.value.data(), out.mean.gradient.data(), out.variance.gradient.data());
  return out;
}

Matrix Posterior::covariance(const Points& a, const Points& b) const {
  Matrix out(a.rows(), b.rows());
  sdk::call(model_->covariance, model_->host, a.data(), count_of(a), b.data(), count_of(b),
            out.data());
  return out;
}

Matrix Posterior::covariance_gradient(const Points& a, const Points& b,
                                      const Matrix& weights) const {
  Matrix out(b.rows(), b.cols());
  sdk::call(model_->covariance_gradient, model_->host, a.data(), count_of(a), b.data(), count_of(b),
            weights.data(), out.data());
  return out;
}

Vector Posterior::log_chance(const Points& points) const {
  Vector out(points.rows());
  sdk::call(model_->log_chance, model_->host, points.data(), count_of(points), out.data());
  return out;
}

Points Posterior::snapped(Points points) const {
  sdk::call(model_->snap, model_->host, points.data(), count_of(points));
  return points;
}

}  // namespace gaintune
