#include "core/search/policy.hpp"

#include <algorithm>

#include "core/search/acquisition.hpp"
#include "core/search/maximise.hpp"
#include "core/search/opening.hpp"

namespace gaintune {
namespace {

/// The default step once the twin has proved itself.
constexpr double trusted_step = 0.35;
/// The headroom at which the twin has little left to gain.
constexpr double settled = 0.06;

/// The default search looks only near the best trial, where a few climbs do as well as many.
constexpr Effort plain_effort{
    .spread = 128, .local = 64, .climbs = 4, .evaluations = 25, .tolerance = 1e-3};
/// A replay costs a thousand times what the model's prediction does, but the twin's cost is smooth.
constexpr Effort twin_effort{
    .spread = 32, .local = 16, .climbs = 3, .evaluations = 15, .tolerance = 1e-2};

Proposal optimise(const SearchStep& step, const Belief& belief, const Box& box,
                  const Effort& effort) {
  const Acquisition acquisition(step.make_rule(), belief, step.space, box,
                                step.seed(Stream::acquisition));
  const auto ranked = maximise(std::cref(acquisition), step.space, box, belief.ranked(),
                               step.seed(Stream::candidate), effort);
  if (ranked.empty()) throw NumericalError("the acquisition's values are not finite");
  Proposal proposal =
      step.first_usable(std::ssize(ranked), Origin::search, [&](Index i) { return ranked[i]; });
  if (step.evidence.cheapest(step.campaign)) write_headroom(proposal, belief.headroom(ranked));
  return proposal;
}

Proposal follow_costs(const SearchStep& step, const Belief& belief) {
  return optimise(step, belief, step.box_round(belief.ranked().row(0)),
                  step.campaign.search.whole_box ? Effort() : plain_effort);
}

Proposal follow_twin(const SearchStep& step, const Outlook& outlook) {
  const Belief& belief = *outlook.leading();
  const bool further = outlook.trust().earned && !step.campaign.search.max_step;
  const Vector best = belief.ranked().row(0);
  const double reach = further ? std::max(step.max_step, trusted_step) : step.max_step;
  Proposal proposal = optimise(step, belief, step.space.around(best, reach), twin_effort);

  // Under one set of gains the output is a function of the sensors, which hides its effect. A
  // twin that can therefore see no way on needs an episode that differs.
  const double moved = (step.space.encode(proposal.parameters) - best).cwiseAbs().maxCoeff();
  if (in_opening(step) && outlook.twin()->episodes() == 1 && moved < default_step / 3)
    return follow_design(step);

  // A twin that has settled on the wrong gains would never find out by itself. So once it sees
  // little left to gain, the costs alone choose every second trial. A proven twin may still
  // object to one that it expects to fail, or to cost double.
  const double headroom = read_headroom(proposal).value_or(1);
  if (headroom > settled || step.trial % 2 == 0) return proposal;
  Proposal second = follow_costs(step, *outlook.plain());
  write_headroom(second, headroom);
  const Points point = step.space.encode(second.parameters).transpose();
  const double rise = belief.model().scale.spread *
                      (belief.predict(point, Gradients::no).mean.value(0) - belief.incumbent());
  const bool dubious =
      rise > std::log(2) || belief.log_chance(point, Gradients::no).value(0) < std::log(0.7);
  return dubious && outlook.trust().proven ? proposal : second;
}

/// Every trial has failed. The twin has the episodes up to their ends, and seeks the gains that
/// would have kept the longest of them cheapest and furthest from its limits.
Proposal rescue(const SearchStep& step, const Twin& twin) {
  const Trial& longest = *lesson_trials(step.campaign, step.history)[0];
  const Vector centre = place_of(step.space, longest);
  const Vector cost = twin.run({&longest.proposal, 1})[0].cost;
  if (!cost.allFinite() || !centre.allFinite() || step.evidence.pending.rows() > 0)
    return follow_design(step);
  const Guide guide(twin, step.space, step.gains_for, Warp(cost), centre);
  const auto score = [&](const Points& points, Gradients gradients) {
    const Guess guess = guide.at(points, gradients);
    return Field{guess.log_chance.value - guess.level.value,
                 guess.log_chance.gradient - guess.level.gradient};
  };
  const auto ranked = maximise(score, step.space, step.box_round(centre), centre.transpose(),
                               step.seed(Stream::candidate), twin_effort);
  // Its advice is not taken twice: near a failure, the twin has been shown wrong.
  if (ranked.empty() || step.clearance(ranked[0]) < step.max_step / 4) return follow_design(step);
  return step.first_usable(std::ssize(ranked), Origin::search, [&](Index i) { return ranked[i]; });
}

}  // namespace

Proposal choose(const SearchStep& step, const Outlook& outlook) {
  if (outlook.plain() == nullptr)
    return outlook.twin() != nullptr ? rescue(step, *outlook.twin()) : follow_design(step);
  // The twin needs no opening, unless the user has asked for one.
  const bool guided = outlook.trust().leads;
  if (in_opening(step) && (!guided || step.campaign.search.initial)) return follow_design(step);
  return guided ? follow_twin(step, outlook) : follow_costs(step, *outlook.plain());
}

}  // namespace gaintune
