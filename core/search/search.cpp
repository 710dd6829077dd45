#include "core/search/search.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>

#include "core/numerics/sobol.hpp"
#include "core/search/acquisition.hpp"
#include "core/search/maximise.hpp"
#include "core/search/outlook.hpp"
#include "gaintune/random.hpp"

namespace gaintune {
namespace {

constexpr double default_step = 0.25;
/// The default once the twin has proved itself.
constexpr double trusted_step = 0.35;
/// The headroom at which the twin has little left to gain.
constexpr double settled = 0.06;
constexpr Index most_checking = 128;
/// How many points are offered where some may have no gains or have failed before.
constexpr Index offers = 200;

/// Each use of the campaign's seed has its own stream. The rig's noise has stream 0.
enum Stream : uint64_t { design_stream = 1, acquisition_stream, candidate_stream };

/// The default search looks only near the best trial, where a few climbs do as well as many.
constexpr Effort plain_effort{
    .spread = 128, .local = 64, .climbs = 4, .evaluations = 25, .tolerance = 1e-3};
/// A replay costs a thousand times what the model's prediction does, but the twin's cost is smooth.
constexpr Effort twin_effort{
    .spread = 32, .local = 16, .climbs = 3, .evaluations = 15, .tolerance = 1e-2};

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
       const GainsFor& gains_for, const Traces& traces)
      : search_(search),
        campaign_(campaign),
        history_(history),
        gains_for_(gains_for),
        traces_(traces),
        space_(campaign.parameters),
        evidence_(space_, blind(search, campaign) ? no_history : history),
        trial_(trial) {}

  Proposal propose() const {
    const auto earlier = [&](const Trial& trial) {
      return trial.proposed() && trial.proposal.trial < trial_;
    };
    if (campaign_.has_start() && std::ranges::none_of(history_, earlier))
      return exactly(campaign_.start(), Origin::start);
    if (search_.draws()) return draw(make_rule());
    try {
      return search();
    } catch (const std::runtime_error& failure) {
      return fall_back(failure.what());
    }
  }

 private:
  uint64_t seed(Stream stream) const {
    return derive_seed(derive_seed(campaign_.seed, stream), trial_);
  }

  Instance make_rule() const {
    return space_.make_plugin(search_.acquisition(), campaign_.search.acquisition,
                              campaign_.document.folder);
  }

  bool opening() const {
    const auto parameters = std::ssize(campaign_.parameters);
    // With a start, the default search's bowl can take over after one probe.
    const bool brief = campaign_.has_start() && !campaign_.search.whole_box;
    const int64_t initial =
        campaign_.search.initial.value_or(brief ? 2 : std::min<int64_t>(parameters + 2, 10));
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
      Vector clearances(some.rows());
      for (Index i = 0; i < some.rows(); ++i) clearances(i) = clearance(some.row(i));
      Index farthest = 0;
      clearances.maxCoeff(&farthest);
      points.row(0) = some.row(farthest);
    }
    return first_usable(offers, Origin::design, [&](Index i) -> Vector { return points.row(i); });
  }

  Proposal search() const {
    const Kernel kernel(
        space_.make_plugin(search_.kernel(), campaign_.search.kernel, campaign_.document.folder));
    // While the twin leads, the costs alone only check it, for which the trials near the best do.
    const auto cheapest = evidence_.cheapest(campaign_);
    const bool led = cheapest && history_.back().proposal.twin == twin_in_use;
    const Evidence modelled =
        led ? evidence_.round(evidence_.points.row(*cheapest), most_checking) : evidence_;
    const Outlook outlook(campaign_, kernel, space_, history_, modelled, traces_, gains_for_);
    Proposal proposal = choose(outlook);
    outlook.forecast(proposal, space_.encode(proposal.parameters));
    if (proposal.origin == Origin::design && proposal.twin == twin_in_use)
      proposal.twin = "it needs more episodes first";
    if (const Belief* plain = outlook.plain()) {
      proposal.state.assign(plain->model().hyperparameters.begin(),
                            plain->model().hyperparameters.end());
    }
    return proposal;
  }

  Proposal choose(const Outlook& outlook) const {
    if (outlook.plain() == nullptr)
      return outlook.twin() != nullptr ? rescue(*outlook.twin()) : open();
    // The twin needs no opening, unless the user has asked for one.
    const bool guided = outlook.trust().leads;
    if (opening() && (!guided || campaign_.search.initial)) return open();
    return guided ? follow_twin(outlook) : follow_costs(*outlook.plain());
  }

  Proposal follow_costs(const Belief& belief) const {
    return optimise(belief, box_round(belief.ranked().row(0)),
                    campaign_.search.whole_box ? Effort() : plain_effort);
  }

  Proposal follow_twin(const Outlook& outlook) const {
    const Belief& belief = *outlook.leading();
    const bool further = outlook.trust().earned && !campaign_.search.max_step;
    const Vector best = belief.ranked().row(0);
    const double step = further ? std::max(search_.max_step(), trusted_step) : search_.max_step();
    Proposal proposal = optimise(belief, space_.around(best, step), twin_effort);

    // Under one set of gains the output is a function of the sensors, which hides its effect. A
    // twin that can therefore see no way on needs an episode that differs.
    const double moved = (space_.encode(proposal.parameters) - best).cwiseAbs().maxCoeff();
    if (opening() && outlook.twin()->episodes() == 1 && moved < default_step / 3) return open();

    // A twin that has settled on the wrong gains would never find out by itself. So once it sees
    // little left to gain, the costs alone choose every second trial. A proven twin may still
    // object to one that it expects to fail, or to cost double.
    const double headroom = read_headroom(proposal).value_or(1);
    if (headroom > settled || trial_ % 2 == 0) return proposal;
    Proposal second = follow_costs(*outlook.plain());
    write_headroom(second, headroom);
    const Points point = space_.encode(second.parameters).transpose();
    const double rise = belief.model().scale.spread *
                        (belief.predict(point, Gradients::no).mean.value(0) - belief.incumbent());
    const bool dubious =
        rise > std::log(2) || belief.log_chance(point, Gradients::no).value(0) < std::log(0.7);
    return dubious && outlook.trust().proven ? proposal : second;
  }

  /// Every trial has failed. The twin has the episodes up to their ends, and seeks the gains that
  /// would have kept the longest of them cheapest and furthest from its limits.
  Proposal rescue(const Twin& twin) const {
    const Trial& longest = *lesson_trials(campaign_, history_)[0];
    const Vector centre = place_of(space_, longest);
    const Vector cost = twin.run({&longest.proposal, 1})[0].cost;
    if (!cost.allFinite() || !centre.allFinite() || evidence_.pending.rows() > 0) return open();
    const Guide guide(twin, space_, gains_for_, Warp(cost), centre);
    const auto score = [&](const Points& points, Gradients gradients) {
      const Guess guess = guide.at(points, gradients);
      return Field{guess.log_chance.value - guess.level.value,
                   guess.log_chance.gradient - guess.level.gradient};
    };
    const auto ranked = maximise(score, space_, box_round(centre), centre.transpose(),
                                 seed(candidate_stream), twin_effort);
    // Its advice is not taken twice: near a failure, the twin has been shown wrong.
    if (ranked.empty() || clearance(ranked[0]) < search_.max_step() / 4) return open();
    return first_usable(std::ssize(ranked), Origin::search, [&](Index i) { return ranked[i]; });
  }

  double clearance(const Vector& point) const {
    return (evidence_.failures.rowwise() - point.transpose()).rowwise().norm().minCoeff();
  }

  Proposal optimise(const Belief& belief, const Box& box, const Effort& effort) const {
    const Acquisition acquisition(make_rule(), belief, space_, box, seed(acquisition_stream));
    const auto ranked = maximise(std::cref(acquisition), space_, box, belief.ranked(),
                                 seed(candidate_stream), effort);
    if (ranked.empty()) throw NumericalError("the acquisition's values are not finite");
    Proposal proposal =
        first_usable(std::ssize(ranked), Origin::search, [&](Index i) { return ranked[i]; });
    if (evidence_.cheapest(campaign_)) write_headroom(proposal, belief.headroom(ranked));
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
  const Traces& traces_;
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
  space.make_plugin(kernel_, campaign.search.kernel, campaign.document.folder);
  space.make_plugin(acquisition_, campaign.search.acquisition, campaign.document.folder);
}

bool Search::draws() const { return draws_blindly(acquisition_); }

Proposal Search::propose(const History& history, int64_t trial, const GainsFor& gains_for,
                         const Traces& traces) const {
  // Matrices come and go by the hundred, and the kernel would have to clear pages for each anew.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  return Step(*this, campaign_, history, trial, gains_for, traces).propose();
}

}  // namespace gaintune
