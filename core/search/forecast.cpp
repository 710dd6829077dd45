#include "core/search/forecast.hpp"

#include <algorithm>
#include <cmath>

namespace gaintune {
namespace {

std::string prefix_of(Forecaster by) { return by == Forecaster::twin ? "twin_" : "model_"; }

/// The logarithm of how many times nearer the twin's forecast came, within limits, so that no one
/// trial decides.
double merit(const Trial& trial, const Expected& twin, const Expected& model, const Warp& warp) {
  if (trial.failed()) return std::log((1.1 - twin.chance) / (1.1 - model.chance)) - 0.5;
  const auto miss = [&](const Expected& forecast) {
    constexpr double negligible = 0.05;
    return std::abs(warp.level(forecast.cost) - warp.level(*trial.outcome.cost)) + negligible;
  };
  return std::log(miss(model) / miss(twin));
}

}  // namespace

void write_forecast(Proposal& proposal, Forecaster by, const Expected& forecast) {
  if (!std::isfinite(forecast.cost + forecast.chance)) return;
  set_named(proposal.forecast, {prefix_of(by) + "cost", forecast.cost});
  set_named(proposal.forecast, {prefix_of(by) + "stable", forecast.chance});
}

std::optional<Expected> read_forecast(const Proposal& proposal, Forecaster by) {
  const Named* cost = find_named(proposal.forecast, prefix_of(by) + "cost");
  const Named* chance = find_named(proposal.forecast, prefix_of(by) + "stable");
  if (cost == nullptr || chance == nullptr) return std::nullopt;
  return Expected{cost->value, chance->value};
}

void write_headroom(Proposal& proposal, double fraction) {
  if (std::isfinite(fraction)) set_named(proposal.forecast, {"headroom", fraction});
}

std::optional<double> read_headroom(const Proposal& proposal) {
  const Named* found = find_named(proposal.forecast, "headroom");
  return found != nullptr ? std::optional(found->value) : std::nullopt;
}

Trust trust_in_twin(const History& history, const Warp& warp) {
  double credit = 0;
  double total = 0;
  for (const Trial& trial : history) {
    if (!trial.done() || trial.excluded) continue;
    const auto twin = read_forecast(trial.proposal, Forecaster::twin);
    const auto model = read_forecast(trial.proposal, Forecaster::model);
    if (!twin || !model) continue;
    const double gained = std::clamp(merit(trial, *twin, *model, warp), -1.5, 1.5);
    credit = 0.9 * credit + gained;
    total += gained;
  }
  return {.leads = credit >= -2, .earned = credit > 0.5, .proven = total > 0.5};
}

}  // namespace gaintune
