#include "core/search/evidence.hpp"

#include <algorithm>
#include <numeric>

#include "core/search/forecast.hpp"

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

/// The default search bends costs sooner. And when its first readings are alike, it does not take
/// the cost to be flat: a controller's changes by a good part of itself.
Warp warp_for(const Campaign& campaign, const Evidence& evidence, const Guide* guide) {
  if (guide != nullptr) return guide->warp();
  return campaign.search.whole_box ? Warp(evidence.costs) : Warp(evidence.costs, 1);
}

Standardiser scale_for(const Campaign& campaign, const Vector& levels, const Guide* guide) {
  if (guide != nullptr) return {0, usual_twin_error};
  const Standardiser own(levels);
  if (campaign.search.whole_box) return own;
  return {own.centre, std::hypot(levels.maxCoeff() > levels.minCoeff() ? own.spread : 0, 0.5)};
}

/// A cost far above the best says little of what lies near the best, and the twin is least exact
/// there. So in the default search, the higher a reading, the noisier it is taken to be.
Observations observations_of(const Campaign& campaign, const Points& points, const Vector& levels,
                             const Standardiser& scale, const Guide* guide) {
  if (campaign.search.whole_box) return {points, scale(levels)};
  if (guide == nullptr) return {points, scale(levels), (0.12 / scale.spread * levels).cwiseAbs2()};
  const Guess guess = guide->at(points, Gradients::no);
  const Vector misfit = 0.2 * levels.cwiseMax(guess.level.value);
  return {points, scale(levels - guess.level.value),
          (misfit.cwiseAbs2() + guess.doubt.cwiseAbs2()) / (scale.spread * scale.spread)};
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
    headroom = read_headroom(trial.proposal).value_or(headroom);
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

CostModel::CostModel(const Campaign& campaign, const Kernel& kernel, const Evidence& evidence,
                     const Guide* guide)
    : warp(warp_for(campaign, evidence, guide)),
      scale(scale_for(campaign, warp(evidence.costs), guide)),
      data(observations_of(campaign, evidence.points, warp(evidence.costs), scale, guide)),
      hyperparameters(fit_hyperparameters(
          kernel, data, guide != nullptr ? Hyperparameters() : evidence.hyperparameters)),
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
