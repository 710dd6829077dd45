#include "core/search/belief.hpp"

#include <algorithm>
#include <tuple>

#include "/tmp/knob.hpp"
#include "core/numerics/normal.hpp"

namespace gaintune {
namespace {

/// Of each outcome. Expectation propagation takes a cube of this at every sweep.
constexpr Index most_classified = 150;

Field zero_field(const Points& points, Gradients gradients) {
  Field field = field_for(points, gradients);
  field.value.setZero();
  field.gradient.setZero();
  return field;
}

void add_scaled(Field& to, const Field& more, double factor) {
  to.value += factor * more.value;
  to.gradient += factor * more.gradient;
}

}  // namespace

Belief::Belief(const Campaign& campaign, const Kernel& kernel, const Evidence& evidence, const Guide* guide)
    : guide_(guide), model_(kernel, evidence, guide), cost_(with_stand_ins(kernel, evidence)) {
  if (evidence.failures.rows() > 0) {
    stability_.emplace(spread_rows(evidence.points, most_classified),
                       spread_rows(evidence.failures, most_classified));
  }
  for (const Bound& bound : campaign.constraints) learn(kernel, evidence, bound);
  rank(evidence);
}

/// A failure has no cost, yet the model must not stay hopeful and curious there. So it enters at
/// a pessimistic guess, made anew at each step from the completed trials alone, and never worse
/// than the worst of them (the virtual data points of Stenger et al.). A pending trial enters at
/// the model's own mean, or the best so far if that is higher, which leaves nothing to gain there.
GaussianProcess Belief::with_stand_ins(const Kernel& kernel, const Evidence& evidence) const {
  const Points failures = spread_rows(evidence.failures, guide_ != nullptr ? 16 : 2 * most_classified);
  const Index count = failures.rows() + evidence.pending.rows();
  if (count == 0) return model_.process;
  Points points(count, failures.cols());
  points << failures, evidence.pending;
  const Prediction guess = model_.process.predict(points, Gradients::no);
  Vector replayed = Vector::Zero(count);
  if (guide_ != nullptr) replayed = guide_->at(points, Gradients::no).level.value / model_.scale.spread;
  const Vector seen = model_.scale(model_.warp(evidence.costs));
  const Vector expected = guess.mean.value + replayed;
  Vector values = expected.cwiseMax(seen.minCoeff());
  auto failed = values.head(failures.rows());
  failed = (failed + K(standin, 3) * guess.variance.value.head(failures.rows()).cwiseSqrt()).cwiseMin(seen.maxCoeff());
  if (guide_ != nullptr) values = values.cwiseMax(expected);

  const Observations& real = model_.data;
  const Index total = real.values.size() + count;
  Observations all{Points(total, points.cols()), Vector(total), Vector::Zero(total)};
  all.points << real.points, points;
  all.values << real.values, values - replayed;
  all.extra_noise.head(real.values.size()) = real.extra_noise;
  all.extra_noise.segment(real.values.size(), failures.rows()) = (K(failnoise, 0) * (failed.array() - seen.minCoeff())).square();
  return {kernel, model_.hyperparameters, std::move(all)};
}

Field Belief::Constraint::guessed(const Guess& guess) const {
  Field field = guess.metrics[*replayed];
  for (Index i = 0; i < field.value.size(); ++i) {
    const double reading = field.value(i);
    const bool finite = std::isfinite(reading);
    field.value(i) = finite ? squeezed(reading) : std::isinf(bound.max) ? -5 : 5;
    if (field.gradient.size() > 0) field.gradient.row(i) /= std::hypot(reading - edge, usual);
  }
  return field;
}

void Belief::learn(const Kernel& kernel, const Evidence& evidence, const Bound& bound) {
  std::vector<Index> rows;
  std::vector<double> found;
  for (Index i = 0; i < evidence.points.rows(); ++i) {
    const Named* metric = find_named(evidence.completed[i]->outcome.metrics, bound.name);
    if (metric == nullptr || !std::isfinite(metric->value)) continue;
    rows.push_back(i);
    found.push_back(metric->value);
  }
  if (found.empty()) return;
  // The scale takes in the bound, so that a few like readings far from it do not make it look out
  // of reach.
  const double edge = std::isinf(bound.max) ? bound.min : bound.max;
  found.push_back(edge);
  const Vector readings = view(found.data(), found.size());
  Vector distances = (readings.array() - edge).abs();
  std::sort(distances.begin(), distances.end());
  Constraint constraint{bound, edge, std::max(distances(distances.size() / 2), 1e-12)};
  if (guide_ != nullptr) constraint.replayed = guide_->metric_place(bound.name);
  if (constraint.replayed) constraint.usual = std::max(constraint.usual, std::abs(edge) / 2);

  const Vector all = readings.unaryExpr([&](double reading) { return constraint.squeezed(reading); });
  Vector values = all.head(all.size() - 1);
  constraint.scale = Standardiser(all);
  if (constraint.replayed) {
    values -= constraint.guessed(guide_->at(evidence.points, Gradients::no)).value(rows);
    constraint.scale = {0, K(cscale, 0.1)};
  }
  Observations data{evidence.points(rows, Eigen::all), constraint.scale(values)};
  const Hyperparameters fitted = fit_hyperparameters(kernel, data, {});
  constraint.metric.emplace(kernel, fitted, std::move(data));
  constraints_.push_back(std::move(constraint));
}

void Belief::rank(const Evidence& evidence) {
  const Vector mean = predict(evidence.points, Gradients::no).mean.value;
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

Prediction Belief::predict(const Points& points, Gradients gradients) const {
  Prediction prediction = cost_.predict(points, gradients);
  if (guide_ != nullptr) add_scaled(prediction.mean, guide_->at(points, gradients).level, 1 / model_.scale.spread);
  return prediction;
}

Prediction Belief::estimate(const Points& points) const {
  Prediction prediction = model_.process.predict(points, Gradients::no);
  if (guide_ == nullptr) return prediction;
  const Guess guess = guide_->at(points, Gradients::no);
  add_scaled(prediction.mean, guess.level, 1 / model_.scale.spread);
  prediction.variance.value += (guess.doubt / model_.scale.spread).cwiseAbs2() / 4;
  return prediction;
}

Field Belief::log_chance_stable(const Points& points, Gradients gradients) const {
  Field total = zero_field(points, gradients);
  if (stability_) total += stability_->log_chance(points, gradients);
  if (guide_ != nullptr) total += guide_->at(points, gradients).log_chance;
  return total;
}

Field Belief::log_chance(const Points& points, Gradients gradients) const {
  Field total = log_chance_feasible(points, gradients);
  add_scaled(total, log_chance_stable(points, gradients), guide_ ? K(twary, 1) : K(wary, 1));
  return total;
}

Field Belief::log_chance_feasible(const Points& points, Gradients gradients) const {
  Field total = zero_field(points, gradients);
  for (const Constraint& constraint : constraints_) {
    Prediction metric = constraint.metric->predict(points, gradients);
    if (constraint.replayed)
      add_scaled(metric.mean, constraint.guessed(guide_->at(points, gradients)), 1 / constraint.scale.spread);
    const auto scaled = [&](double edge) { return constraint.scale(constraint.squeezed(edge)); };
    if (std::isfinite(constraint.bound.min)) total += log_chance_above(metric, scaled(constraint.bound.min));
    if (std::isfinite(constraint.bound.max)) total += log_chance_below(metric, scaled(constraint.bound.max));
  }
  return total;
}

Vector Belief::chance_unstable(const Points& points) const {
  Vector log_stable = log_chance_stable(points, Gradients::no).value;
  if (!stability_ && guide_ == nullptr) {
    const Stability unrefuted(spread_rows(ranked_, most_classified), Points(0, points.cols()));
    log_stable = unrefuted.log_chance(points, Gradients::no).value;
  }
  return -log_stable.array().expm1();
}

Expected Belief::forecast(const Vector& point) const {
  const Points points = point.transpose();
  return {model_.cost_at(predict(points, Gradients::no).mean.value(0)),
          std::exp(log_chance_stable(points, Gradients::no).value(0))};
}

}  // namespace gaintune
