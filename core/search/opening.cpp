#include "core/search/opening.hpp"

#include <algorithm>

#include "core/numerics/sobol.hpp"
#include "gaintune/random.hpp"

namespace gaintune {
namespace {

/// How many points are offered where some may have no gains or have failed before.
constexpr Index offers = 200;

/// Bounded steps without a model: from the best reading, or else from the last trial.
Box plain_box(const SearchStep& step) {
  Vector centre = step.evidence.latest;
  if (const auto best = step.evidence.cheapest(step.campaign)) {
    centre = step.evidence.points.row(*best);
  } else if (step.evidence.points.rows() > 0) {
    centre = step.evidence.points.row(0);
  } else if (centre.size() == 0 && step.campaign.has_start()) {
    centre = step.space.encode(step.campaign.start());
  }
  return step.box_round(centre);
}

}  // namespace

bool in_opening(const SearchStep& step) {
  const auto parameters = std::ssize(step.campaign.parameters);
  // With a start, the default search's bowl can take over after one probe.
  const bool brief = step.campaign.has_start() && !step.campaign.search.whole_box;
  const int64_t initial =
      step.campaign.search.initial.value_or(brief ? 2 : std::min<int64_t>(parameters + 2, 10));
  const Index completed = step.evidence.points.rows();
  return completed == 0 || completed + step.evidence.failures.rows() < initial;
}

Proposal follow_design(const SearchStep& step) {
  const Box box = plain_box(step);
  Points points = sobol_points(box, step.seed(Stream::candidate), 0, offers);
  points.row(0) =
      sobol_points(box, derive_seed(step.campaign.seed, static_cast<uint64_t>(Stream::design)),
                   step.trial - (step.campaign.has_start() ? 2 : 1), 1);
  if (step.max_step < 1 && step.evidence.points.rows() == 0 && step.evidence.failures.rows() > 0) {
    // Short steps from an unstable start would dither, so each goes far from every failure.
    const Points some = points.topRows(8);
    Vector clearances(some.rows());
    for (Index i = 0; i < some.rows(); ++i) clearances(i) = step.clearance(some.row(i));
    Index farthest = 0;
    clearances.maxCoeff(&farthest);
    points.row(0) = some.row(farthest);
  }
  return step.first_usable(offers, Origin::design,
                           [&](Index i) -> Vector { return points.row(i); });
}

Proposal follow_draws(const SearchStep& step) {
  const Instance rule = step.make_rule();
  const Box box = plain_box(step);
  Vector unit(step.space.dimensions());
  return step.first_usable(offers, Origin::search, [&](Index i) -> Vector {
    rule.call(&gt_acquisition::draw, derive_seed(step.seed(Stream::acquisition), i), unit.data());
    if (!unit.allFinite()) throw NumericalError("the acquisition's point is not finite");
    return box.lower + unit.cwiseMax(0).cwiseMin(1).cwiseProduct(box.upper - box.lower);
  });
}

}  // namespace gaintune
