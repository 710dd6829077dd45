#include "core/search/acquisition.hpp"

#include <limits>

namespace gaintune {

ModelView::ModelView(const Belief& belief, const Space& space, const Box& box)
    : belief_(belief), space_(space) {
  using In = const double*;
  using Out = double*;
  using Self = ModelView;
  model_ = {sizeof(gt_model),
            this,
            static_cast<size_t>(space.dimensions()),
            box.lower.data(),
            box.upper.data(),
            belief.ranked().data(),
            count_of(belief.ranked()),
            belief.incumbent(),
            belief.cost().noise_variance(),
            sdk::forward<Self, &Self::predict, In, size_t, Out, Out, Out, Out>,
            sdk::forward<Self, &Self::covariance, In, size_t, In, size_t, Out>,
            sdk::forward<Self, &Self::covariance_gradient, In, size_t, In, size_t, In, Out>,
            sdk::forward<Self, &Self::log_chance, In, size_t, Out>,
            sdk::forward<Self, &Self::snap, Out, size_t>};
}

Points ModelView::points_at(const double* data, size_t count) const {
  return view(data, count, model_.dimensions);
}

void ModelView::predict(const double* points, size_t count, double* mean, double* variance,
                        double* mean_gradient, double* variance_gradient) const {
  const Prediction found = belief_.predict(points_at(points, count), wanted(mean_gradient));
  copy_out(found.mean, mean, mean_gradient);
  copy_out(found.variance, variance, variance_gradient);
}

void ModelView::covariance(const double* a, size_t a_count, const double* b, size_t b_count,
                           double* out) const {
  copy_out(belief_.cost().covariance(points_at(a, a_count), points_at(b, b_count)), out);
}

void ModelView::covariance_gradient(const double* a, size_t a_count, const double* b,
                                    size_t b_count, const double* weights, double* out) const {
  copy_out(belief_.cost().covariance_gradient(points_at(a, a_count), points_at(b, b_count),
                                              view(weights, a_count, b_count)),
           out);
}

void ModelView::log_chance(const double* points, size_t count, double* out) const {
  copy_out(belief_.log_chance(points_at(points, count), Gradients::no).value, out);
}

void ModelView::snap(double* points, size_t count) const {
  Points snapped = points_at(points, count);
  space_.snap(snapped);
  copy_out(snapped, points);
}

bool draws_blindly(const Library& acquisition) {
  return static_cast<const gt_acquisition*>(acquisition.plugin().functions)->draw != nullptr;
}

Acquisition::Acquisition(Instance rule, const Belief& belief, const Space& space, const Box& box,
                         uint64_t seed)
    : belief_(belief), view_(belief, space, box), rule_(std::move(rule)) {
  rule_.call(&gt_acquisition::prepare, &view_.get(), seed);
}

Field Acquisition::operator()(const Points& points, Gradients gradients) const {
  Field score = field_for(points, gradients);
  rule_.call(&gt_acquisition::score, points.data(), count_of(points), score.value.data(),
             score.gradient.data());
  score += belief_.log_chance(points, gradients);
  for (double& value : score.value) {
    if (!std::isfinite(value)) value = -std::numeric_limits<double>::infinity();
  }
  return score;
}

}  // namespace gaintune
