#include "core/search/constraint.hpp"

#include <algorithm>

#include "core/model/fit.hpp"
#include "core/numerics/normal.hpp"

namespace gaintune {

ConstraintModel::ConstraintModel(const Kernel& kernel, const Evidence& evidence, Bound bound,
                                 const Guide* guide)
    : bound_(std::move(bound)),
      edge_(std::isinf(bound_.max) ? bound_.min : bound_.max),
      guide_(guide),
      place_(guide != nullptr ? guide->metric_place(bound_.name) : std::nullopt) {
  std::vector<Index> rows;
  std::vector<double> found;
  for (Index i = 0; i < evidence.points.rows(); ++i) {
    const Named* metric = find_named(evidence.completed[i]->outcome.metrics, bound_.name);
    if (metric == nullptr || !std::isfinite(metric->value)) continue;
    rows.push_back(i);
    found.push_back(metric->value);
  }
  if (found.empty()) return;
  // The scale takes in the bound, so that a few like readings far from it do not make it look out
  // of reach.
  found.push_back(edge_);
  const Vector readings = view(found.data(), found.size());
  usual_ = std::max(
      {median_of((readings.array() - edge_).abs()), place_ ? std::abs(edge_) / 2 : 0, 1e-12});

  const Vector all = readings.unaryExpr([this](double reading) { return squeezed(reading); });
  Observations data{evidence.points(rows, Eigen::all), all.head(all.size() - 1)};
  if (place_) data.values -= replayed(data.points, Gradients::no).value;
  scale_ = place_ ? Standardiser(0, usual_twin_error) : Standardiser(all);
  data.values = scale_(data.values);
  const Hyperparameters fitted = fit_hyperparameters(kernel, data, {});
  process_.emplace(kernel, fitted, std::move(data));
}

Field ConstraintModel::replayed(const Points& points, Gradients gradients) const {
  Field field = guide_->at(points, gradients).metrics[*place_];
  const double far_outside = std::isinf(bound_.max) ? -5 : 5;
  for (Index i = 0; i < field.value.size(); ++i) {
    const double reading = field.value(i);
    field.value(i) = std::isfinite(reading) ? squeezed(reading) : far_outside;
    if (gradients == Gradients::yes) field.gradient.row(i) /= std::hypot(reading - edge_, usual_);
  }
  return field;
}

Field ConstraintModel::log_chance(const Points& points, Gradients gradients, Judged judged) const {
  Field total = zero_field(points, gradients);
  if (!process_) return total;
  Prediction metric = process_->predict(points, gradients);
  if (judged == Judged::reading) metric.variance.value.array() += process_->noise_variance();
  if (place_) metric.mean += replayed(points, gradients) * (1 / scale_.spread);
  // Where the mean is so far within its bound, four readings in five are.
  const double margin = judged == Judged::mean ? 0.85 * std::sqrt(process_->noise_variance()) : 0;
  if (std::isfinite(bound_.min))
    total += log_chance_above(metric, scale_(squeezed(bound_.min)) + margin);
  if (std::isfinite(bound_.max))
    total += log_chance_below(metric, scale_(squeezed(bound_.max)) - margin);
  return total;
}

}  // namespace gaintune
