#include "core/search/evidence.hpp"

#include <algorithm>
#include <numeric>

#include "core/model/fit.hpp"
#include "core/search/forecast.hpp"
#include "gaintune/prior.hpp"

namespace gaintune {
namespace {

/// Up to here the model's time is level (see GaussianProcess). Past it, a quarter of the trials
/// kept are the latest, a quarter the cheapest, and the rest an even spread.
constexpr Index most_modelled = 12000;

void thin(std::vector<const Trial*>& trials) {
  if (std::ssize(trials) <= most_modelled) return;
  Vector costs(trials.size());
  for (Index i = 0; i < costs.size(); ++i) {
    costs(i) = trials[i]->outcome.feasible ? *trials[i]->outcome.cost : HUGE_VAL;
  }
  std::vector<const Trial*> kept;
  for (const Index row : telling_rows(costs, most_modelled)) kept.push_back(trials[row]);
  trials = std::move(kept);
}

/// The default search bends costs sooner. And when its first readings are alike, it does not take
/// the cost to be flat: a controller's changes by a good part of itself.
Warp warp_for(const Campaign& campaign, const Evidence& evidence, const Guide* guide) {
  if (guide != nullptr) return guide->warp();
  if (campaign.search.cost_scale) return Warp::straight(evidence.costs);
  return campaign.search.whole_box ? Warp(evidence.costs) : Warp(evidence.costs, 1);
}

Standardiser scale_for(const Campaign& campaign, const Warp& warp, const Vector& costs,
                       const Guide* guide) {
  if (guide != nullptr) return {0, usual_twin_error};
  const Vector levels = warp(costs);
  const Standardiser own(levels);
  if (campaign.search.cost_scale) return {own.centre, *campaign.search.cost_scale * warp.slope()};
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

/// `unit` is the cost that makes one of the model's units.
gt_prior noise_prior(const Campaign& campaign, double unit) {
  const auto shifted = [](const gt_prior& prior, double by) {
    return gt_prior{prior.mean + by, prior.deviation, prior.lower + by, prior.upper + by};
  };
  if (!campaign.search.noise) return usual_noise_prior();
  const gt_prior usual = shifted(usual_noise_prior(), std::log(unit));
  return shifted(sdk::read_prior(*campaign.search.noise, usual), -std::log(unit));
}

}  // namespace

Vector place_of(const Space& space, const Trial& trial) {
  Vector point = space.encode(as_applied(trial.proposal.parameters, trial.outcome));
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
    if (const auto found = read_headroom(trial.proposal)) headroom = found;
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
  if (points.rows() <= most) return *this;
  const Vector distances = (points.rowwise() - centre.transpose()).rowwise().squaredNorm();
  std::vector<Index> rows(points.rows());
  std::iota(rows.rbegin(), rows.rend(), 0);  // the latest first, among equals
  std::ranges::stable_sort(rows, {}, [&](Index i) { return distances(i); });
  rows.resize(most);
  return only(rows);
}

Evidence Evidence::only(const std::vector<Index>& rows) const {
  Evidence some = *this;
  some.completed.clear();
  for (const Index row : rows) some.completed.push_back(completed[row]);
  some.points = points(rows, Eigen::all);
  some.costs = costs(rows);
  return some;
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
      scale(scale_for(campaign, warp, evidence.costs, guide)),
      data(observations_of(campaign, evidence.points, warp(evidence.costs), scale, guide)),
      hyperparameters(fit_hyperparameters(
          kernel, data, guide != nullptr ? Hyperparameters() : evidence.hyperparameters,
          noise_prior(campaign, scale.spread / warp.slope()))),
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
