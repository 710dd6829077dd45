#include "core/view/minima.hpp"

#include "core/numerics/cholesky.hpp"
#include "core/numerics/sobol.hpp"
#include "gaintune/random.hpp"

namespace gaintune {
namespace {

constexpr Index most_candidates = 256;
constexpr Index opposed_draws = 300;
/// Deviations above the best, past which a place has no chance worth counting.
constexpr double hopeless = 3;

struct Candidates {
  Points places;
  Vector mean, deviation, success;

  Candidates only(const std::vector<Index>& rows) const {
    return {places(rows, Eigen::all), mean(rows), deviation(rows), success(rows)};
  }
};

Candidates assess(const Belief& belief, const Space& space, Points places) {
  space.snap(places);
  const Prediction found = belief.estimate(places);
  Vector success = (1 - belief.chance_unstable(places).array()) *
                   belief.log_chance_feasible(places, Gradients::no).value.array().exp();
  return {std::move(places), found.mean.value, found.variance.value.cwiseSqrt(),
          std::move(success)};
}

/// Those that may undercut the surest of the likely ones.
Candidates hopeful(const Candidates& all) {
  const double likely = all.success.maxCoeff() / 2;
  Index surest = 0;
  (all.success.array() >= likely).select(all.mean + all.deviation, HUGE_VAL).minCoeff(&surest);
  std::vector<Index> rows;
  for (Index i = 0; i < all.mean.size(); ++i) {
    const double reach = hopeless * std::hypot(all.deviation(i), all.deviation(surest));
    if (all.mean(i) - reach <= all.mean(surest) && all.success(i) >= likely / 25) rows.push_back(i);
  }
  const Index count = std::ssize(rows);
  return all.only(rows).only(evenly(std::min(count, most_candidates), count));
}

/// A first look finds the region that matters, and a second fills it evenly.
Candidates find_candidates(const Belief& belief, const Space& space, Index scouts, uint64_t seed) {
  const Box whole = space.whole();
  const Points first =
      hopeful(
          assess(belief, space, scouting_points(whole, scouts, scouts / 2, belief.ranked(), seed)))
          .places;
  const Vector lower = first.colwise().minCoeff();
  const Vector upper = first.colwise().maxCoeff();
  const Vector margin = (upper - lower) / 8;
  const Box region{(lower - margin).cwiseMax(0), (upper + margin).cwiseMin(1)};
  Points both(first.rows() + scouts, first.cols());
  both << first, sobol_points(region, derive_seed(seed, 1), 0, scouts);
  return hopeful(assess(belief, space, both));
}

}  // namespace

Minima draw_minima(const Belief& belief, const Space& space, Index scouts, uint64_t seed) {
  const Candidates candidates = find_candidates(belief, space, scouts, seed);
  const Index count = candidates.mean.size();
  // The twin adds doubt of its own, which is taken to be correlated as the process is.
  Matrix covariance = belief.model().process.covariance(candidates.places, candidates.places);
  covariance.diagonal() = covariance.diagonal().cwiseMax(1e-12);
  const Vector stretch = candidates.deviation.cwiseQuotient(covariance.diagonal().cwiseSqrt());

  Random random(derive_seed(seed, 2));
  Matrix normals(count, opposed_draws);
  for (double& z : normals.reshaped()) z = random.normal();
  const Matrix departures = stretch.asDiagonal() * lower_times(cholesky(covariance), normals);
  Vector wins = Vector::Zero(count);
  for (Index draw = 0; draw < 2 * opposed_draws; ++draw) {
    const double sign = draw % 2 == 0 ? 1 : -1;
    const double bar = random.uniform() * candidates.success.maxCoeff();
    Index lowest = 0;
    (candidates.success.array() >= bar)
        .select(candidates.mean + sign * departures.col(draw / 2), HUGE_VAL)
        .minCoeff(&lowest);
    ++wins(lowest);
  }
  std::vector<Index> winners;
  for (Index i = 0; i < count; ++i) {
    if (wins(i) > 0) winners.push_back(i);
  }
  return {candidates.places(winners, Eigen::all), wins(winners) / wins.sum()};
}

}  // namespace gaintune
