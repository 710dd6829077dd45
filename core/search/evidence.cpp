#include "core/search/evidence.hpp"

#include <algorithm>
#include <numeric>
#include "/tmp/knob.hpp"

namespace gaintune {
namespace {

/// The model's time grows with the cube of its trials. Past this it keeps the cheapest half, and
/// an even spread of the others.
constexpr size_t most_modelled = 1000;

void thin(std::vector<const Trial*>& trials) {
  if (trials.size() <= most_modelled) return;
  std::ranges::stable_sort(trials, {}, [](const Trial* trial) {
    return std::pair(!trial->outcome.feasible, *trial->outcome.cost);
  });
  constexpr size_t half = most_modelled / 2;
  for (size_t i = 0; i < half; ++i)
    trials[half + i] = trials[half + i * (trials.size() - half) / half];
  trials.resize(most_modelled);
}

/// A cost far above the best says little of what lies near the best, and the twin is least exact
/// there. So the higher a reading, the noisier it is taken to be.
Observations observations_of(const Evidence& evidence, const Vector& levels, const Standardiser& scale, const Guide* guide) {
  if (guide == nullptr) return {evidence.points, scale(levels), (K(het, 0) * levels / scale.spread).array().square()};
  const Guess guess = guide->at(evidence.points, Gradients::no);
  const Vector height = levels.cwiseMax(guess.level.value);
  return {evidence.points, scale(levels - guess.level.value),
          (K(thet, 0.2) * K(thet, 0.2) * height.array().square() + guess.doubt.array().square()) / (scale.spread * scale.spread)};
}

}  // namespace

Vector place_of(const Space& space, const Trial& trial) {
  Values values = trial.proposal.parameters;
  for (Named& value : values) {
    const Named* applied = find_named(trial.outcome.applied, value.name);
    if (applied != nullptr && value.label.empty()) value.value = applied->value;
  }
  Vector point = space.encode(values);
  return point.allFinite() ? point : space.encode(trial.proposal.parameters);
}

Evidence::Evidence(const Space& space, const History& history) {
  std::vector<Vector> failed;
  std::vector<Vector> awaited;
  for (const Trial& trial : history) {
    if (!(trial.done() || trial.outstanding()) || trial.excluded) continue;
    const Vector point = place_of(space, trial);
    if (!point.allFinite()) continue;  // at or below 0, on a scale that has since become log
    if (trial.outstanding()) {
      awaited.push_back(point);
      continue;
    }
    latest = point;
    const auto& state = trial.proposal.state;
    if (!state.empty()) hyperparameters = view(state.data(), state.size());
    if (trial.failed()) {
      failed.push_back(point);
    } else {
      completed.push_back(&trial);
    }
  }
  thin(completed);
  pending = stack(awaited, space.dimensions());
  failures = stack(failed, space.dimensions());
  points.resize(std::ssize(completed), space.dimensions());
  costs.resize(points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    points.row(i) = place_of(space, *completed[i]);
    costs(i) = *completed[i]->outcome.cost;
  }
}

Evidence Evidence::round(const Vector& centre, Index most) const {
  Evidence near = *this;
  if (points.rows() <= most) return near;
  const Vector distances = (points.rowwise() - centre.transpose()).rowwise().squaredNorm();
  std::vector<Index> rows(points.rows());
  std::iota(rows.rbegin(), rows.rend(), 0);  // the latest first, among equals
  std::ranges::stable_sort(rows, {}, [&](Index i) { return distances(i); });
  rows.resize(most);
  near.completed.clear();
  for (const Index row : rows) near.completed.push_back(completed[row]);
  near.points = points(rows, Eigen::all);
  near.costs = costs(rows);
  return near;
}

bool Evidence::failed_at(const Vector& point) const {
  return failures.rows() > 0 &&
         (failures.rowwise() - point.transpose()).rowwise().squaredNorm().minCoeff() < 1e-12;
}

std::vector<Index> Evidence::usable(const Campaign& campaign) const {
  std::vector<Index> rows;
  for (Index i = 0; i < points.rows(); ++i) {
    const Trial& trial = *completed[i];
    if (trial.outcome.feasible && campaign.allows(trial.proposal.parameters) &&
        !failed_at(points.row(i))) {
      rows.push_back(i);
    }
  }
  return rows;
}

std::optional<Index> Evidence::cheapest(const Campaign& campaign) const {
  const auto rows = usable(campaign);
  if (rows.empty()) return std::nullopt;
  return *std::ranges::min_element(rows, {}, [this](Index i) { return costs(i); });
}

CostModel::CostModel(const Kernel& kernel, const Evidence& evidence, const Guide* guide)
    : warp(evidence.costs),
      scale(guide != nullptr ? Standardiser(0, K(tscale, 0.1)) : Standardiser(Standardiser(warp(evidence.costs)).centre, std::hypot(evidence.costs.size() > 1 ? Standardiser(warp(evidence.costs)).spread : 0, K(minspread, 0.01)))),
      data(observations_of(evidence, warp(evidence.costs), scale, guide)),
      hyperparameters(fit_hyperparameters(kernel, data, guide != nullptr ? Hyperparameters() : evidence.hyperparameters)),
      process(kernel, hyperparameters, data) {}

Points spread_rows(const Points& points, Index most) {
  Points kept(std::min(points.rows(), most), points.cols());
  // From the end, so that the latest is among them.
  for (Index i = 0; i < kept.rows(); ++i) {
    kept.row(i) = points.row(points.rows() - 1 - i * points.rows() / kept.rows());
  }
  return kept;
}

}  // namespace gaintune
