#include "core/search/guide.hpp"

#include "/tmp/knob.hpp"
#include "core/numerics/normal.hpp"

namespace gaintune {
namespace {

/// Wide enough to step over the roughness that friction and quantisation put into a replay.
#define nudge K(nudge, 0.004)
/// Of a replay whose law or cost broke down.
constexpr double worst_level = 8;

double nudge_at(double coordinate) { return coordinate + nudge > 1 ? -nudge : nudge; }

/// Each point, followed by its copies nudged along each axis.
Points with_nudges(const Points& points) {
  const Index width = points.cols() + 1;
  Points all(points.rows() * width, points.cols());
  for (Index i = 0; i < points.rows(); ++i) {
    all.middleRows(i * width, width).rowwise() = points.row(i);
    for (Index j = 0; j < points.cols(); ++j) all(i * width + 1 + j, j) += nudge_at(points(i, j));
  }
  return all;
}

Field differenced(const Vector& values, const Points& points) {
  if (values.size() == points.rows()) return {values, {}};
  const Matrix table = values.reshaped(points.cols() + 1, points.rows()).transpose();
  return {table.col(0), (table.rightCols(points.cols()).colwise() - table.col(0)).cwiseQuotient(points.unaryExpr(&nudge_at))};
}

double log_chance_within(double reach) {
  return normal_tail(-std::log(std::isnan(reach) ? 1e3 : std::clamp(reach, 1e-3, 1e3)) / K(fence, 0.06)).log_cdf;
}

}  // namespace

Guide::Guide(const Twin& twin, const Space& space, const GainsFor& gains_for, const Warp& warp, const Vector& best)
    : twin_(twin), space_(space), gains_for_(gains_for), warp_(warp),
      best_levels_(levels_of(replay(best.transpose())).row(0)) {}

std::vector<Replayed> Guide::replay(const Points& points) const {
  std::vector<Proposal> proposals(points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    proposals[i].parameters = space_.relax(points.row(i));
    try {
      proposals[i].gains = gains_for_(proposals[i].parameters);
    } catch (const std::runtime_error&) {
      // With no gains the replay gives NaN, which counts as the worst.
    }
  }
  return twin_.run(proposals);
}

Matrix Guide::levels_of(const std::vector<Replayed>& replays) const {
  Matrix levels(replays[0].cost.size(), replays.size());
  for (Index j = 0; j < levels.cols(); ++j) {
    levels.col(j) = replays[j].cost.unaryExpr([this](double cost) { return std::isfinite(cost) ? warp_.level(cost) : worst_level; });
  }
  return levels;
}

const Guess& Guide::at(const Points& points, Gradients gradients) const {
  if (gradients == asked_gradients_ && points.rows() == asked_.rows() && points.size() > 0 && points == asked_) return answer_;
  asked_ = points;
  asked_gradients_ = gradients;
  const auto replays = replay(gradients == Gradients::yes ? with_nudges(points) : points);
  const auto count = static_cast<double>(replays.size());

  const Matrix levels = levels_of(replays);
  Matrix changes = levels.rowwise() - best_levels_.transpose();
  changes.colwise() -= Vector(changes.rowwise().mean());
  const Vector variance = changes.rowwise().squaredNorm() / (count - 1);
  // Rounded at 0, where a corner would hold the search to the best trial.
  const double round = K(round, 0.05);
  const Vector caution = K(caution, 0.7) * ((variance.array() + round * round).sqrt() - round);
  answer_.level = differenced(levels.rowwise().mean() + caution, points);
  answer_.doubt = differenced(variance, points).value.cwiseSqrt();

  Vector log_chance = Vector::Zero(levels.rows());
  Matrix metrics = Matrix::Zero(levels.rows(), replays[0].metrics.cols());
  for (const Replayed& replayed : replays) {
    log_chance += replayed.reach.unaryExpr(&log_chance_within) / count;
    metrics += replayed.metrics / count;
  }
  answer_.log_chance = differenced(log_chance, points);
  answer_.metrics.clear();
  for (const auto& metric : metrics.colwise()) answer_.metrics.push_back(differenced(metric, points));
  return answer_;
}

}  // namespace gaintune
