#include "plugins/acquisitions/paths.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/numerics/cholesky.hpp"
#include "core/numerics/minimise.hpp"
#include "core/numerics/product.hpp"
#include "core/numerics/sobol.hpp"
#include "gaintune/random.hpp"

namespace gaintune {
namespace {

constexpr Index most_anchors = 256;
constexpr Index anchored_trials = 8;

/// The best trials, so that no path's minimum lies above them, and scouts drawn without
/// replacement in proportion to their promise.
Points choose_anchors(const Posterior& posterior, Random& random) {
  const Box box = posterior.box();
  const Points tried = posterior.tried();
  const Index best = std::min(tried.rows(), anchored_trials);
  const Points scouts = scouting_points(box, 896, 128, tried, random.bits());
  Points pool(best + scouts.rows(), scouts.cols());
  pool << clamped(tried.topRows(best), box), scouts;
  pool = posterior.snapped(std::move(pool));

  // The largest keys, each with Gumbel noise, are such a draw.
  Vector keys = posterior.log_promise(pool);
  for (double& key : keys) key -= std::log(-std::log(random.uniform()));
  keys.head(best).setConstant(std::numeric_limits<double>::infinity());
  std::vector<Index> order(pool.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index i) { return keys(i); });

  // Discrete parameters and the box's corners breed twins, which share any projection.
  Vector marks = Vector::Zero(pool.rows());
  for (Index j = 0; j < pool.cols(); ++j) marks += random.uniform() * pool.col(j);
  std::vector<Index> kept;
  for (const Index i : order) {
    const auto twin = [&](Index k) { return std::abs(marks(k) - marks(i)) < 1e-12; };
    if (std::ranges::none_of(kept, twin)) kept.push_back(i);
    if (std::ssize(kept) == most_anchors) break;
  }
  return pool(kept, Eigen::all);
}

}  // namespace

Paths::Paths(const Posterior& posterior, Index count, uint64_t seed)
    : posterior_(posterior), luck_(count) {
  Random random(seed);
  anchors_ = choose_anchors(posterior, random);
  Matrix white(anchors_.rows(), count);
  for (double& x : white.reshaped()) x = random.normal();
  for (double& x : luck_) x = std::log(random.uniform());

  const Joint joint = posterior.joint(anchors_);
  weights_ = lower_transposed_times(inverse_cholesky(joint.covariance), white);
  values_ = product(joint.covariance, weights_).colwise() + joint.mean;
}

Field Paths::at(const Points& points, const std::vector<Index>& paths, Gradients gradients) const {
  const Matrix weights = weights_(Eigen::all, paths);
  Field cost = posterior_.predict(points, gradients).mean;
  const Matrix cross = posterior_.covariance(anchors_, points);
  for (Index j = 0; j < points.rows(); ++j) cost.value(j) += cross.col(j).dot(weights.col(j));
  if (gradients == Gradients::yes) {
    cost.gradient += posterior_.covariance_gradient(anchors_, points, weights);
  }
  return cost;
}

Points Paths::descend(const Points& starts) const {
  // One more coordinate, which its bounds hold still, tells whose path a point is on.
  const Index count = starts.rows();
  const Index dimensions = starts.cols();
  const auto tagged = [&](const Points& points) {
    Points wider(count, dimensions + 1);
    wider.leftCols(dimensions) = points;
    std::iota(wider.col(dimensions).begin(), wider.col(dimensions).end(), 0.0);
    return wider;
  };
  const auto cost = [&](const Points& points) {
    std::vector<Index> paths;
    for (const double tag : points.col(dimensions)) paths.push_back(std::lround(tag));
    Field found = at(points.leftCols(dimensions), paths, Gradients::yes);
    found.gradient.conservativeResizeLike(Matrix::Zero(points.rows(), dimensions + 1));
    return found;
  };
  const Box box = posterior_.box();
  return minimise(cost, tagged(starts), tagged(box.lower.transpose().replicate(count, 1)),
                  tagged(box.upper.transpose().replicate(count, 1)),
                  {.evaluations = 30,
                   .tolerance = 1e-5,
                   .first_step = (box.upper - box.lower).norm() / 50})
      .points.leftCols(dimensions);
}

Optima Paths::optima() const {
  const Vector chances = posterior_.log_chance(anchors_);
  const Index count = luck_.size();
  Optima optima{Points(count, anchors_.cols()), Vector(count), luck_.array() + chances.maxCoeff()};
  for (Index k = 0; k < count; ++k) {
    Index lowest = 0;
    optima.values(k) = (chances.array() >= optima.bars(k))
                           .select(values_.col(k), std::numeric_limits<double>::infinity())
                           .minCoeff(&lowest);
    optima.points.row(k) = anchors_.row(lowest);
  }

  // A descent knows nothing of steps or failures, so its end must pass the same tests.
  const Points ends = posterior_.snapped(descend(optima.points));
  std::vector<Index> paths(count);
  std::iota(paths.begin(), paths.end(), 0);
  const Vector values = at(ends, paths, Gradients::no).value;
  const Vector end_chances = posterior_.log_chance(ends);
  for (Index k = 0; k < count; ++k) {
    if (values(k) < optima.values(k) && end_chances(k) >= optima.bars(k)) {
      optima.points.row(k) = ends.row(k);
      optima.values(k) = values(k);
    }
  }
  return optima;
}

}  // namespace gaintune
