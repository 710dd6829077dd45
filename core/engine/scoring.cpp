#include "core/engine/scoring.hpp"

#include <fmt/core.h>

#include "core/episode/episode.hpp"

namespace gaintune {
namespace {

size_t place_in(const Recording& signals, const std::string& name) {
  return std::ranges::find(signals.names, name) - signals.names.begin();
}

}  // namespace

Outcome score(const Setup& setup, const Proposal& proposal, const Outcome& reported,
              const Recording& signals, Spool* spool) {
  std::vector<size_t> places;
  for (const std::string& name : setup.shape().signals) {
    places.push_back(place_in(signals, name));
    if (places.back() == signals.names.size() && signals.parts > 0)
      throw InputError(fmt::format("the signal \"{}\" is missing", name));
  }
  const size_t t = place_in(signals, "t");
  // Otherwise a stored `t` may be no more than a count of the samples.
  const bool in_seconds = spool != nullptr || setup.campaign().dt || setup.plan().needs_time;
  const bool timed = t < signals.names.size() && in_seconds;

  Episode episode(setup.campaign(), setup.plan(), proposal);
  std::vector<double> sample(places.size());
  for (size_t part = 0; part < signals.parts; ++part) {
    const Chunk chunk = signals.part(part);
    for (size_t k = 0; k < chunk.at(0).size(); ++k) {
      for (size_t i = 0; i < places.size(); ++i) sample[i] = chunk[places[i]][k];
      episode.step(timed ? std::optional(chunk[t][k]) : std::nullopt, sample);
    }
    const Chunk recorded = episode.take_chunk();
    if (spool != nullptr) spool->add(recorded);
  }
  return episode.finish(reported);
}

Rescorer::Rescorer(const Setup& setup, const Campaign& before) : setup_(setup), before_(before) {
  const Campaign& now = setup.campaign();
  bool redefined = false;
  for (const Assignment& old : before.metrics) {
    const auto kept = std::ranges::find(now.metrics, old.name, &Assignment::name);
    if (kept != now.metrics.end() && kept->value.text == old.value.text) continue;
    stale_.push_back(old.name);
    redefined |= kept != now.metrics.end();
  }
  same_cost_ = now.cost && before.cost ? now.cost->text == before.cost->text && !redefined
                                       : !now.cost && !before.cost;
}

bool Rescorer::concerns(const Trial& trial) {
  return trial.outcome.status == Status::completed ||
         (trial.outcome.reason == cost_not_finite && trial.outcome.samples > 0);
}

Outcome Rescorer::operator()(const Trial& trial, const Recording& signals) const {
  const Campaign& campaign = setup_.campaign();
  if (!campaign.cost && before_.cost) throw InputError("the rig's own cost was not kept");
  Outcome outcome = trial.outcome;
  outcome.status = Status::completed;
  outcome.reason.clear();
  outcome.cost = outcome.cost.value_or(NAN);
  std::erase_if(outcome.metrics,
                [&](const Named& metric) { return std::ranges::count(stale_, metric.name) > 0; });
  if (signals.parts == 0 && same_cost_) {
    outcome.reason = judge(campaign, outcome).value_or(outcome.reason);
    return outcome;
  }
  if (signals.parts == 0 && !setup_.plan().reductions.empty())
    throw InputError("no signals are stored");
  outcome = score(setup_, trial.proposal, outcome, signals);
  if (outcome.status == Status::error) throw InputError(outcome.reason);
  return outcome;
}

}  // namespace gaintune
