#include "core/search/search.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>

#include "core/search/acquisition.hpp"
#include "core/search/opening.hpp"
#include "core/search/policy.hpp"

namespace gaintune {
namespace {

constexpr Index most_checking = 128;

/// Draws over the whole ranges owe nothing to the history, if they cannot meet a failed point.
bool blind(const Search& search, const Campaign& campaign) {
  return search.draws() && search.max_step() == 1 &&
         std::ranges::count(campaign.parameters, 0, &Parameter::levels) > 0;
}

const History no_history;

Proposal follow_model(const SearchStep& step, const Library& kernel_library) {
  const Kernel kernel(step.space.make_plugin(kernel_library, step.campaign.search.kernel,
                                             step.campaign.document.folder));
  // While the twin leads, the costs alone only check it, for which the trials near the best do.
  const auto cheapest = step.evidence.cheapest(step.campaign);
  const bool led = cheapest && step.history.back().proposal.twin == twin_in_use;
  std::optional<Evidence> near;
  if (led && step.evidence.points.rows() > most_checking)
    near = step.evidence.round(step.evidence.points.row(*cheapest), most_checking);
  const Evidence& modelled = near ? *near : step.evidence;
  const Outlook outlook(step.campaign, kernel, step.space, step.history, modelled, step.traces,
                        step.gains_for);
  Proposal proposal = choose(step, outlook);
  outlook.forecast(proposal, step.space.encode(proposal.parameters));
  if (proposal.origin == Origin::design && proposal.twin == twin_in_use)
    proposal.twin = "it needs more episodes first";
  if (const Belief* plain = outlook.plain()) {
    proposal.state.assign(plain->model().hyperparameters.begin(),
                          plain->model().hyperparameters.end());
  }
  return proposal;
}

Proposal fall_back(const SearchStep& step, const std::string& reason) {
  const auto row = step.evidence.cheapest(step.campaign);
  if (!row) throw NumericalError(reason + ", and no trial is safe to repeat");
  const Trial* best = step.evidence.completed[*row];
  Proposal proposal = step.exactly(best->proposal.parameters, Origin::fallback);
  proposal.note = fmt::format("repeats trial {}, since {}", best->proposal.trial, reason);
  return proposal;
}

}  // namespace

Search::Search(const Campaign& campaign, const Catalogue& catalogue, bool physical)
    : campaign_(campaign),
      kernel_(load(catalogue, campaign.search.kernel)),
      acquisition_(load(catalogue, campaign.search.acquisition)),
      max_step_(campaign.search.max_step.value_or(
          campaign.has_start() && (physical || !campaign.search.whole_box) ? default_step : 1)) {
  const Space space(campaign.parameters);
  space.make_plugin(kernel_, campaign.search.kernel, campaign.document.folder);
  space.make_plugin(acquisition_, campaign.search.acquisition, campaign.document.folder);
}

bool Search::draws() const { return draws_blindly(acquisition_); }

Proposal Search::propose(const History& history, int64_t trial, const GainsFor& gains_for,
                         const Traces& traces) const {
  // Matrices come and go by the hundred, and the kernel would have to clear pages for each anew.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);

  const Space space(campaign_.parameters);
  const Evidence evidence(space, blind(*this, campaign_) ? no_history : history);
  const SearchStep step{campaign_, history,      traces,    gains_for, space,
                        evidence,  acquisition_, max_step_, trial};
  const auto earlier = [&](const Trial& other) {
    return other.proposed() && other.proposal.trial < trial;
  };
  if (campaign_.has_start() && std::ranges::none_of(history, earlier))
    return step.exactly(campaign_.start(), Origin::start);
  if (draws()) return follow_draws(step);
  try {
    return follow_model(step, kernel_);
  } catch (const std::runtime_error& failure) {
    return fall_back(step, failure.what());
  }
}

}  // namespace gaintune
