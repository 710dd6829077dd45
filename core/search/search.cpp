#include "core/search/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "/tmp/knob.hpp"

#include "core/numerics/sobol.hpp"
#include "core/search/acquisition.hpp"
#include "core/search/maximise.hpp"
#include "gaintune/random.hpp"

namespace gaintune {
namespace {

#define default_step K(step, 0.2)
/// How many points are offered where some may have no gains or have failed before.
constexpr Index offers = 200;

/// Each use of the campaign's seed has its own stream. The rig's noise has stream 0.
enum Stream : uint64_t { design_stream = 1, acquisition_stream, candidate_stream, twin_stream };

Instance make_plugin(const Library& library, const PluginChoice& choice, const Campaign& campaign,
                     const Space& space) {
  return {library, choice, campaign.document.folder, static_cast<size_t>(space.dimensions())};
}

/// The making of one proposal.
class Step {
 public:
  Step(const Search& search, const Campaign& campaign, const History& history, int64_t trial,
       const GainsFor& gains_for, const Recordings& recordings) : search_(search),
        campaign_(campaign),
        history_(history),
        gains_for_(gains_for), recordings_(recordings),
        space_(campaign.parameters),
        evidence_(space_, history),
        trial_(trial) {}

  Proposal propose() const {
    const auto earlier = [&](const Trial& trial) {
      return trial.proposed() && trial.proposal.trial < trial_;
    };
    if (campaign_.has_start() && std::ranges::none_of(history_, earlier))
      return exactly(campaign_.start(), Origin::start);
    Instance rule =
        make_plugin(search_.acquisition(), campaign_.search.acquisition, campaign_, space_);
    if (rule.functions<gt_acquisition>().draw != nullptr) return draw(rule);
    try {
      return search(std::move(rule));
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
        campaign_.search.initial.value_or(std::min<int64_t>(K(ia, 0) * parameters + K(ib, 3), 10));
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
    Box box = plain_box();
    if (evidence_.points.rows() > 0) { const Vector c = evidence_.points.row(evidence_.cheapest(campaign_).value_or(0)); box = space_.around(c, K(ostep, 0.2)); }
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

  Proposal search(Instance rule) const {
    std::optional<Twin> twin;
    std::string why;
    if (campaign_.search.twin && !campaign_.search.whole_box) {
      try {
        std::vector<Lesson> lessons;
        for (const Trial* trial : search_.wanted_signals(history_, recordings_.rig)) lessons.push_back({trial, &recordings_.traces.at(trial->attempt)});
        twin.emplace(campaign_, recordings_.rig, lessons, seed(twin_stream));
      } catch (const std::runtime_error& e) { why = e.what(); }
    }
    if (K(debug, 0) > 0 && !why.empty()) std::printf("   %s\n", why.c_str());
    if (twin && twin->partial() && evidence_.points.rows() == 0 && K(rescue, 1) > 0) {
      std::vector<Proposal> failed;
      const Trial* longest = lesson_trials(space_, history_)[0];
      const Vector centre = place_of(space_, *longest);
      const Warp warp(twin->run({&longest->proposal, 1})[0].cost);
      const Guide guide(*twin, space_, gains_for_, warp, centre);
      const Box box = box_round(centre);
      const auto score = [&](const Points& points, Gradients g) { const Guess& guess = guide.at(points, g); Field f = guess.log_chance; f.value -= guess.level.value; f.gradient -= guess.level.gradient; return f; };
      const auto ranked = maximise(score, space_, box, centre.transpose(), seed(candidate_stream), {48, 16, 3, 20, 3e-3});
      return first_usable(std::ssize(ranked), Origin::search, [&](Index i) { return ranked[i]; });
    }
    if (twin && twin->partial()) twin.reset();
    if (!twin && opening()) return open();
    const Kernel kernel(make_plugin(search_.kernel(), campaign_.search.kernel, campaign_, space_));
    const Belief plain(kernel, evidence_, campaign_.constraints);
    std::optional<Guide> guide;
    std::optional<Belief> guided;
    Trust trust = Trust::lost;
    if (twin) {
      const Evidence few(space_, history_, 64);
      guide.emplace(*twin, space_, gains_for_, Warp(few.costs), plain.ranked().row(0));
      guided.emplace(kernel, few, campaign_.constraints, &*guide);
      trust = trust_in_twin(history_, plain.model().warp);
    }
    Proposal proposal;
    if (trust != Trust::lost && history_.size() >= K(first, 1)) {
      const double step = trust == Trust::earned ? K(far, 0.4) : K(near, 0.2);
      proposal = optimise(std::move(rule), *guided, space_.around(guided->ranked().row(0), step), {Index(K(spread, 32)), Index(K(local, 32)), Index(K(climbs, 3)), int(K(evals, 20)), K(tol, 3e-3)});
      proposal.twin = "in use";
    } else {
      proposal = opening() ? open() : optimise(std::move(rule), plain, region(plain), {128, 64, 4, 25, 1e-3});
    }
    const Vector point = space_.encode(proposal.parameters);
    write_forecast(proposal, Forecaster::model, plain.forecast(point));
    if (guided) write_forecast(proposal, Forecaster::twin, guided->forecast(point));
    if (guided && K(debug, 0) > 0) std::printf("   doubt %.3f\n", guide->at(point.transpose(), Gradients::no).doubt(0));
    proposal.state.assign(plain.model().hyperparameters.begin(), plain.model().hyperparameters.end());
    return proposal;
  }

  Box region(const Belief& belief) const {
    const Vector centre = belief.ranked().row(0);
    Box box = box_round(centre);
    const Index d = centre.size();
    const Vector l = belief.model().hyperparameters.head(d).array().exp();
    for (Index j = 0; j < d; ++j) {
      const double reach = K(reach, 100) * l(j) / std::sqrt(double(d));
      box.lower(j) = std::max(box.lower(j), centre(j) - reach);
      box.upper(j) = std::min(box.upper(j), centre(j) + reach);
    }
    return box;
  }

  Proposal optimise(Instance rule, const Belief& belief, const Box& box, const Effort& effort) const {
    const Acquisition acquisition(std::move(rule), belief, space_, box, seed(acquisition_stream));
    const auto ranked =
        maximise(std::cref(acquisition), space_, box, belief.ranked(), seed(candidate_stream), effort);
    if (ranked.empty()) throw NumericalError("the acquisition's values are not finite");
    return first_usable(std::ssize(ranked), Origin::search, [&](Index i) { return ranked[i]; });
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
  const Recordings& recordings_;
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

std::vector<const Trial*> Search::wanted_signals(const History& history, const RigShape& rig) const {
  if (!campaign_.search.twin || campaign_.search.whole_box || rig.signals.empty()) return {};
  return lesson_trials(Space(campaign_.parameters), history);
}

Proposal Search::propose(const History& history, int64_t trial, const GainsFor& gains_for, const Recordings& recordings) const {
  return Step(*this, campaign_, history, trial, gains_for, recordings).propose();
}

}  // namespace gaintune
