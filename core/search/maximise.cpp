#include "core/search/maximise.hpp"

#include <algorithm>

#include "core/numerics/minimise.hpp"
#include "core/numerics/sobol.hpp"

namespace gaintune {
namespace {

constexpr int discrete_moves = 20;

struct Candidate {
  Vector point;
  double score;
};

class Ranking {
 public:
  Ranking(const Score& score, const Space& space) : score_(score), space_(space) {}

  const std::vector<Candidate>& best_first() const { return candidates_; }

  /// True if one of `points` takes the lead.
  bool add(Points points) {
    if (points.rows() == 0) return false;
    space_.snap(points);
    const Vector scores = score_(points, Gradients::no).value;
    const bool leads = candidates_.empty() || scores.maxCoeff() > candidates_[0].score;
    for (Index i = 0; i < points.rows(); ++i) {
      if (std::isfinite(scores(i))) candidates_.push_back({points.row(i), scores(i)});
    }
    std::ranges::stable_sort(candidates_, std::greater(), &Candidate::score);
    return leads;
  }

 private:
  const Score& score_;
  const Space& space_;
  std::vector<Candidate> candidates_;
};

Points climb(const Score& score, const Space& space, const Box& box,
             const std::vector<Candidate>& candidates, const Effort& effort) {
  const double size = (box.upper - box.lower).norm();
  std::vector<Vector> starts;
  std::vector<Vector> lower;
  std::vector<Vector> upper;
  for (const Candidate& candidate : candidates) {
    const auto near = [&](const Vector& start) {
      return (start - candidate.point).norm() < size / 30;
    };
    if (std::ranges::any_of(starts, near)) continue;
    const Box held = space.hold_words(box, candidate.point);
    starts.push_back(candidate.point);
    lower.push_back(held.lower);
    upper.push_back(held.upper);
    if (std::ssize(starts) == effort.climbs) break;
  }
  const auto downhill = [&](const Points& points) {
    const Field found = score(points, Gradients::yes);
    return Field{-found.value, -found.gradient};
  };
  const Index columns = space.dimensions();
  return minimise(downhill, stack(starts, columns), stack(lower, columns), stack(upper, columns),
                  {.evaluations = effort.evaluations,
                   .tolerance = effort.tolerance,
                   .first_step = size / 50})
      .points;
}

}  // namespace

std::vector<Vector> maximise(const Score& score, const Space& space, const Box& box,
                             const Points& promising, uint64_t seed, const Effort& effort) {
  Ranking ranking(score, space);
  ranking.add(scouting_points(box, effort.spread, effort.local, promising, seed));
  if (ranking.best_first().empty()) return {};
  ranking.add(climb(score, space, box, ranking.best_first(), effort));
  for (int move = 0; move < discrete_moves; ++move) {
    if (!ranking.add(space.neighbours(ranking.best_first()[0].point, box))) break;
  }
  std::vector<Vector> points;
  for (const Candidate& candidate : ranking.best_first()) points.push_back(candidate.point);
  return points;
}

}  // namespace gaintune
