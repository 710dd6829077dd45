#include "core/search/search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/numerics/sobol.hpp"
#include "core/search/acquisition.hpp"
#include "core/search/maximise.hpp"
#include "gaintune/random.hpp"

namespace gaintune {
namespace {

constexpr double default_step = 0.2;
/// How many points are offered where some may have no gains or have failed before.
constexpr Index offers = 200;

/// Each use of the campaign's seed has its own stream. The rig's noise has stream 0.
enum Stream : uint64_t { design_stream = 1, acquisition_stream, candidate_stream };

Instance make_plugin(const Library& library, const PluginChoice& choice, const Campaign& campaign,
                     const Space& space) {
  return {library, choice, campaign.document.folder, static_cast<size_t>(space.dimensions())};
}

/// Draws over the whole ranges owe nothing to the history, if they cannot meet a failed point.
bool blind(const Search& search, const Campaign& campaign) {
  return search.draws() && search.max_step() == 1 &&
         std::ranges::count(campaign.parameters, 0, &Parameter::levels) > 0;
}

const History no_history;

/// The making of one proposal.
class Step {
 public:
  Step(const Search& search, const Campaign& campaign, const History& history, int64_t trial,
       const GainsFor& gains_for)
      : search_(search),
        campaign_(campaign),
        history_(history),
        gains_for_(gains_for),
        space_(campaign.parameters),
        evidence_(space_, blind(search, campaign) ? no_history : history),
        trial_(trial) {}

  Proposal propose() const {
    const auto earlier = [&](const Trial& trial) {
      return trial.proposed() && trial.proposal.trial < trial_;
    };
    if (campaign_.has_start() && std::ranges::none_of(history_, earlier))
      return exactly(campaign_.start(), Origin::start);
    Instance rule =
        make_plugin(search_.acquisition(), campaign_.search.acquisition, campaign_, space_);
    if (search_.draws()) return draw(rule);
    if (opening()) return open();
    try {
      return optimise(std::move(rule));
    } catch (const std::runtime_error& failure) {
      return fall_back(failure.what());
    }
  }

 private:
  uint64_t seed(Stream stream) const {
    return derive_seed(derive_seed(campaign_.seed, stream), trial_);
  }

  bool opening() const {
    const auto parameters = std::ssize(campaign_.parameters);
    const int64_t initial =
        campaign_.search.initial.value_or(std::min<int64_t>(parameters + 2, 10));
    const Index completed = evidence_.points.rows();
    return completed == 0 || completed + evidence_.failures.rows() < initial;
  }

  /// Bounded steps without a model: from the best reading, or else from the last trial.
  Box plain_box() const {
    Vector centre = evidence_.latest;
    if (const auto best = evidence_.cheapest(campaign_)) {
      centre = evidence_.points.row(*best);
    } else if (evidence_.points.rows() > 0) {
      centre = evidence_.points.row(0);
    } else if (centre.size() == 0 && campaign_.has_start()) {
      centre = space_.encode(campaign_.start());
    }
    return box_round(centre);
  }

  Box box_round(const Vector& centre) const {
    if (search_.max_step() == 1 || centre.size() == 0) return space_.whole();
    return space_.around(centre.array().isFinite().select(centre, 0), search_.max_step());
  }

  Proposal draw(const Instance& rule) const {
    const Box box = plain_box();
    Vector unit(space_.dimensions());
    return first_usable(offers, Origin::search, [&](Index i) -> Vector {
      rule.call(&gt_acquisition::draw, derive_seed(seed(acquisition_stream), i), unit.data());
      if (!unit.allFinite()) throw NumericalError("the acquisition's point is not finite");
      return box.lower + unit.cwiseMax(0).cwiseMin(1).cwiseProduct(box.upper - box.lower);
    });
  }

  /// The trial's own point of the campaign's one Sobol design, with others in reserve.
  Proposal open() const {
    const Box box = plain_box();
    Points points = sobol_points(box, seed(candidate_stream), 0, offers);
    points.row(0) = sobol_points(box, derive_seed(campaign_.seed, design_stream),
                                 trial_ - (campaign_.has_start() ? 2 : 1), 1);
    if (search_.max_step() < 1 && evidence_.points.rows() == 0 && evidence_.failures.rows() > 0) {
      // Short steps from an unstable start would dither, so each goes far from every failure.
      const Points some = points.topRows(8);
      Vector clearance(some.rows());
      for (Index i = 0; i < some.rows(); ++i) {
        clearance(i) = (evidence_.failures.rowwise() - some.row(i)).rowwise().norm().minCoeff();
      }
      Index farthest = 0;
      clearance.maxCoeff(&farthest);
      points.row(0) = some.row(farthest);
    }
    return first_usable(offers, Origin::design, [&](Index i) -> Vector { return points.row(i); });
  }

  Proposal optimise(Instance rule) const {
    const Kernel kernel(make_plugin(search_.kernel(), campaign_.search.kernel, campaign_, space_));
    const Belief belief(kernel, evidence_, campaign_.constraints);
    const Box box = box_round(belief.ranked().row(0));
    const Acquisition acquisition(std::move(rule), belief, space_, box, seed(acquisition_stream));
    const auto ranked =
        maximise(std::cref(acquisition), space_, box, belief.ranked(), seed(candidate_stream));
    if (ranked.empty()) throw NumericalError("the acquisition's values are not finite");
    Proposal proposal =
        first_usable(std::ssize(ranked), Origin::search, [&](Index i) { return ranked[i]; });
    proposal.state.assign(belief.hyperparameters().begin(), belief.hyperparameters().end());
    return proposal;
  }

  Proposal fall_back(const std::string& reason) const {
    const auto row = evidence_.cheapest(campaign_);
    if (!row) throw NumericalError(reason + ", and no trial is safe to repeat");
    const Trial* best = evidence_.completed[*row];
    Proposal proposal = exactly(best->proposal.parameters, Origin::fallback);
    proposal.note = fmt::format("repeats trial {}, since {}", best->proposal.trial, reason);
    return proposal;
  }

  Proposal exactly(const Values& parameters, Origin origin) const {
    return {trial_, origin, parameters, gains_for_(parameters), {}, {}};
  }

  Proposal first_usable(Index count, Origin origin,
                        const std::function<Vector(Index)>& offer) const {
    std::string obstacle = "each has been unstable";
    for (Index i = 0; i < count; ++i) {
      const Values parameters = space_.decode(offer(i));
      if (evidence_.failed_at(space_.encode(parameters))) continue;
      try {
        return exactly(parameters, origin);
      } catch (const std::runtime_error& refusal) {
        obstacle = refusal.what();
      }
    }
    throw NumericalError("no point within reach can be tried: " + obstacle);
  }

  const Search& search_;
  const Campaign& campaign_;
  const History& history_;
  const GainsFor& gains_for_;
  Space space_;
  Evidence evidence_;
  int64_t trial_;
};

}  // namespace

Search::Search(const Campaign& campaign, const Catalogue& catalogue, bool physical)
    : campaign_(campaign),
      kernel_(load(catalogue, campaign.search.kernel)),
      acquisition_(load(catalogue, campaign.search.acquisition)),
      max_step_(campaign.search.max_step.value_or(
          campaign.has_start() && (physical || !campaign.search.whole_box) ? default_step : 1)) {
  const Space space(campaign.parameters);
  make_plugin(kernel_, campaign.search.kernel, campaign, space);
  make_plugin(acquisition_, campaign.search.acquisition, campaign, space);
}

bool Search::draws() const {
  return static_cast<const gt_acquisition*>(acquisition_.plugin().functions)->draw != nullptr;
}

Proposal Search::propose(const History& history, int64_t trial, const GainsFor& gains_for) const {
  return Step(*this, campaign_, history, trial, gains_for).propose();
}

}  // namespace gaintune
