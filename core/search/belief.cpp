#include "core/search/belief.hpp"

#include <algorithm>
#include <tuple>

#include "core/numerics/normal.hpp"

namespace gaintune {
namespace {

/// Of each outcome. Expectation propagation takes a cube of this at every sweep.
constexpr Index most_classified = 150;

/// A failure has no cost, yet the model must not stay hopeful and curious there. So it enters at
/// a pessimistic guess, made anew at each step from the completed trials alone, and never worse
/// than the worst of them (the virtual data points of Stenger et al.).
GaussianProcess with_stand_ins(const Kernel& kernel, const CostModel& model,
                               const Points& failures) {
  if (failures.rows() == 0) return model.process;
  const Prediction guess = model.process.predict(failures, Gradients::no);
  const Observations& real = model.data;
  const Index count = real.values.size() + failures.rows();
  Observations all{Points(count, failures.cols()), Vector(count)};
  all.points << real.points, failures;
  all.values << real.values,
      (guess.mean.value.cwiseMax(real.values.minCoeff()) + 3 * guess.variance.value.cwiseSqrt())
          .cwiseMin(real.values.maxCoeff());
  return {kernel, model.hyperparameters, std::move(all)};
}

}  // namespace

Belief::Belief(const Kernel& kernel, const Evidence& evidence, const CostModel& model)
    : hyperparameters_(model.hyperparameters),
      cost_(with_stand_ins(kernel, model, spread_rows(evidence.failures, 2 * most_classified))) {}

Belief::Belief(const Kernel& kernel, const Evidence& evidence,
               const std::vector<Bound>& constraints)
    : Belief(kernel, evidence, CostModel(kernel, evidence)) {
  if (evidence.failures.rows() > 0) {
    stability_.emplace(spread_rows(evidence.points, most_classified),
                       spread_rows(evidence.failures, most_classified));
  }
  for (const Bound& bound : constraints) learn(kernel, evidence, bound);
  rank(evidence);
}

void Belief::learn(const Kernel& kernel, const Evidence& evidence, const Bound& bound) {
  const double edge = std::isinf(bound.max) ? bound.min : bound.max;
  std::vector<Vector> points;
  std::vector<double> readings;
  for (Index i = 0; i < evidence.points.rows(); ++i) {
    const Named* metric = find_named(evidence.completed[i]->outcome.metrics, bound.name);
    if (metric == nullptr || !std::isfinite(metric->value)) continue;
    points.emplace_back(evidence.points.row(i));
    readings.push_back(metric->value);
  }
  if (readings.empty()) return;
  // Linear near the bound and logarithmic far from it, where a run that diverged may lie. The scale
  // takes in the bound, so that a few like readings far from it do not make it look out of reach.
  readings.push_back(edge);
  Vector distances = (view(readings.data(), readings.size()).array() - edge).abs();
  std::sort(distances.begin(), distances.end());
  const double usual = std::max(distances(distances.size() / 2), 1e-12);
  const auto squeeze = [&](double reading) { return std::asinh((reading - edge) / usual); };
  const Vector all = view(readings.data(), readings.size()).unaryExpr(squeeze);
  const Standardiser scale(all);
  Observations data{stack(points, evidence.points.cols()), scale(all.head(all.size() - 1))};
  const Hyperparameters fitted = fit_hyperparameters(kernel, data, {});
  constraints_.push_back(
      {{kernel, fitted, std::move(data)}, scale(squeeze(bound.min)), scale(squeeze(bound.max))});
}

void Belief::rank(const Evidence& evidence) {
  const Vector mean = cost_.predict(evidence.points, Gradients::no).mean.value;
  const Vector chance = log_chance(evidence.points, Gradients::no).value;
  const auto feasible = [&](Index i) {
    return evidence.completed[i]->outcome.feasible && !evidence.failed_at(evidence.points.row(i));
  };
  std::vector<std::tuple<bool, double, Index>> keys;
  for (Index i = 0; i < mean.size(); ++i) {
    keys.emplace_back(!feasible(i), feasible(i) ? mean(i) : -chance(i), i);
  }
  std::ranges::sort(keys);
  ranked_.resizeLike(evidence.points);
  for (Index i = 0; i < mean.size(); ++i) ranked_.row(i) = evidence.points.row(get<Index>(keys[i]));
  // While nothing is feasible any cost is an improvement, which leaves the chance to decide.
  const Index first = get<Index>(keys[0]);
  incumbent_ = feasible(first) ? mean(first) : mean.maxCoeff() + 3;
}

Field Belief::log_chance(const Points& points, Gradients gradients) const {
  Field total = field_for(points, gradients);
  total.value.setZero();
  total.gradient.setZero();
  if (stability_) total += stability_->log_chance(points, gradients);
  for (const Constraint& constraint : constraints_) {
    const Prediction metric = constraint.metric.predict(points, gradients);
    if (std::isfinite(constraint.min)) total += log_chance_above(metric, constraint.min);
    if (std::isfinite(constraint.max)) total += log_chance_below(metric, constraint.max);
  }
  return total;
}

}  // namespace gaintune
