#include "plugins/acquisitions/hypotheses.hpp"

#include <algorithm>

#include "core/numerics/cholesky.hpp"
#include "core/numerics/orthant.hpp"
#include "plugins/acquisitions/gaps.hpp"

namespace gaintune {
namespace {

/// Those likeliest to undercut the optimum, and those that move most closely with it. The latter
/// do the work of the paper's conditions on slope and curvature, and need no kernel's derivatives.
std::vector<Index> rivals_of(const Gaps& gaps, const Joint& joint, Index optimum,
                             std::vector<Index> others) {
  constexpr Index each_kind = 23;
  if (std::ssize(others) <= 2 * each_kind) return others;
  std::ranges::stable_sort(others, {}, [&](Index i) { return gaps.deviations(i); });
  std::ranges::stable_sort(others.begin() + each_kind, others.end(), std::greater(), [&](Index i) {
    return joint.covariance(i, optimum) / std::sqrt(joint.covariance(i, i));
  });
  others.resize(2 * each_kind);
  return others;
}

Hypothesis lowest_among(const Joint& joint, Index optimum, const Gaps& gaps,
                        const std::vector<Index>& rivals) {
  const Index count = std::ssize(rivals);
  Hypothesis result{joint.mean(optimum), joint.covariance(optimum, optimum), rivals,
                    Matrix::Zero(count + 2, count + 1)};
  result.landmarks.push_back(optimum);
  result.effects(1, count) = 1;

  const Matrix spread = gaps.covariance(rivals);
  const Orthant sites = orthant_probability(gaps.mean(rivals), spread, 1e-2);
  if (count == 0 || !std::isfinite(sites.log_probability)) return result;
  const Matrix whitener = site_whitener(spread, sites);
  const Vector shared = joint.covariance(rivals, optimum).array() - result.minimum_variance;
  const Vector whitened = lower_times(whitener, shared);
  result.minimum_mean += shared.dot(sites.gradient);
  // The last term keeps the gap to a point beside the optimum clear of rounding.
  result.minimum_variance = (1 + 1e-6) * result.minimum_variance - whitened.squaredNorm();

  // The effects of the covariances with the gaps, and then of those with the landmarks.
  auto of_gaps = result.effects.leftCols(count);
  of_gaps.row(0) = sites.gradient;
  of_gaps.row(1) = -lower_transposed_times(whitener, whitened).transpose();
  of_gaps.bottomRows(count) = whitener;
  for (Index j = 0; j < count; ++j) result.effects.col(count) -= of_gaps.col(j);
  return result;
}

}  // namespace

Hypotheses suppose_value(const Posterior& /*posterior*/, const Optima& optima,
                         const Points& /*anchors*/) {
  Hypotheses result;
  for (const double value : optima.values) result.each.push_back({value, 0});
  return result;
}

Hypotheses suppose_value_and_place(const Posterior& posterior, const Optima& optima,
                                   const Points& /*anchors*/) {
  const Prediction there = posterior.predict(optima.points, Gradients::no);
  Hypotheses result{optima.points, {}};
  for (Index k = 0; k < optima.values.size(); ++k) {
    // One more observation, all but free of noise.
    const double variance = (1 + 1e-4) * there.variance.value(k) + 1e-10;
    const double surprise = optima.values(k) - there.mean.value(k);
    result.each.push_back(
        {optima.values(k), 0, {k}, Vector{{surprise / variance, 0, 1 / std::sqrt(variance)}}});
  }
  return result;
}

Hypotheses suppose_place(const Posterior& posterior, const Optima& optima, const Points& anchors) {
  Hypotheses result{Points(optima.points.rows() + anchors.rows(), anchors.cols()), {}};
  result.landmarks << optima.points, anchors;
  const Joint joint = posterior.joint(result.landmarks);
  const Vector chances = posterior.log_chance(result.landmarks);
  for (Index k = 0; k < optima.points.rows(); ++k) {
    const Vector distances = (result.landmarks.rowwise() - optima.points.row(k)).rowwise().norm();
    std::vector<Index> others;
    for (Index i = 0; i < distances.size(); ++i) {
      if (distances(i) > 1e-6 && chances(i) >= optima.bars(k)) others.push_back(i);
    }
    const Gaps gaps(joint.mean, joint.covariance, k);
    result.each.push_back(lowest_among(joint, k, gaps, rivals_of(gaps, joint, k, others)));
  }
  return result;
}

}  // namespace gaintune
