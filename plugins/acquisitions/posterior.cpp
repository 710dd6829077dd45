#include "plugins/acquisitions/posterior.hpp"

#include "core/numerics/normal.hpp"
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

Joint Posterior::joint(const Points& points) const {
  Matrix spread = covariance(points, points);
  for (Index j = 0; j < spread.cols(); ++j) spread.col(j).head(j) = spread.row(j).head(j);
  spread.diagonal().array() += 1e-8 * spread.diagonal().maxCoeff() + 1e-11;
  return {predict(points, Gradients::no).mean.value, std::move(spread)};
}

Vector Posterior::log_promise(const Points& points) const {
  return log_expected_improvement(predict(points, Gradients::no), incumbent()).value +
         log_chance(points);
}

}  // namespace gaintune
