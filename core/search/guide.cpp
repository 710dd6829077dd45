#include "core/search/guide.hpp"

#include "core/numerics/normal.hpp"

namespace gaintune {
namespace {

/// Wide enough to step over the roughness that friction and quantisation put into a replay.
constexpr double nudge = 0.004;
/// How far a replay's nearest approach to a limit may be out, as a fraction.
constexpr double reach_error = 0.06;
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
  return {table.col(0), (table.rightCols(points.cols()).colwise() - table.col(0))
                            .cwiseQuotient(points.unaryExpr(&nudge_at))};
}

double log_chance_within(double reach) {
  return normal_tail(-std::log(std::isnan(reach) ? 1e3 : std::clamp(reach, 1e-3, 1e3)) /
                     reach_error)
      .log_cdf;
}

}  // namespace

Guide::Guide(const Twin& twin, const Space& space, const GainsFor& gains_for, const Warp& warp,
             const Vector& best)
    : twin_(twin),
      space_(space),
      gains_for_(gains_for),
      warp_(warp),
      best_levels_(recall(best.transpose()).row(0).head(twin.replays())) {}

Matrix Guide::replay(const Points& points) const {
  std::vector<Proposal> proposals(points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    proposals[i].parameters = space_.relax(points.row(i));
    try {
      proposals[i].gains = gains_for_(proposals[i].parameters);
    } catch (const std::runtime_error&) {
      // With no gains the replay gives NaN, which counts as the worst.
    }
  }
  const std::vector<Replayed> replays = twin_.run(proposals);
  const Index count = twin_.replays();
  Matrix table = Matrix::Zero(points.rows(), count + 1 + replays[0].metrics.cols());
  for (Index j = 0; j < count; ++j) {
    const auto& [cost, reach, metrics] = replays[j];
    table.col(j) = cost.unaryExpr(
        [this](double c) { return std::isfinite(c) ? warp_.level(c) : worst_level; });
    table.col(count) += reach.unaryExpr(&log_chance_within) / count;
    table.rightCols(metrics.cols()) += metrics / count;
  }
  return table;
}

Matrix Guide::recall(const Points& points) const {
  std::vector<const Vector*> rows;
  std::vector<Vector*> blanks;
  std::vector<Index> fresh;
  for (Index i = 0; i < points.rows(); ++i) {
    const auto [entry, added] = known_.try_emplace({points.row(i).begin(), points.row(i).end()});
    rows.push_back(&entry->second);
    if (!added) continue;
    blanks.push_back(&entry->second);
    fresh.push_back(i);
  }
  const Matrix found = replay(points(fresh, Eigen::all));
  for (Index i = 0; i < found.rows(); ++i) *blanks[i] = found.row(i);
  Matrix table(points.rows(), found.cols());
  for (Index i = 0; i < table.rows(); ++i) table.row(i) = *rows[i];
  return table;
}

Guess Guide::at(const Points& points, Gradients gradients) const {
  const Matrix table = recall(gradients == Gradients::yes ? with_nudges(points) : points);
  const Index count = twin_.replays();
  Matrix changes = table.leftCols(count).rowwise() - best_levels_.transpose();
  changes.colwise() -= Vector(changes.rowwise().mean());
  const Vector variance = changes.rowwise().squaredNorm() / (count - 1);
  // Rounded at 0, where a corner would hold the search to the best trial.
  constexpr double round = 0.05;
  const Vector caution = 0.7 * ((variance.array() + round * round).sqrt() - round);

  Guess guess{differenced(table.leftCols(count).rowwise().mean() + caution, points),
              differenced(variance, points).value.cwiseSqrt(),
              differenced(table.col(count), points),
              {}};
  for (Index j = count + 1; j < table.cols(); ++j)
    guess.metrics.push_back(differenced(table.col(j), points));
  return guess;
}

}  // namespace gaintune
