#include "core/search/recommend.hpp"

#include <fmt/core.h>

#include "core/search/predict.hpp"

namespace gaintune {
namespace {

Estimate estimate_at(const CostModel& model, const Trial& trial, const Vector& point) {
  const CostInterval cost = cost_at(model, point);
  return {&trial, cost.mean, cost.low, cost.high};
}

bool is_thin(const Campaign& campaign, const Evidence& evidence) {
  return evidence.completed.size() < 3 * campaign.parameters.size() + 2;
}

Names warnings_for(const Campaign& campaign, const Evidence& evidence, Index best) {
  Names warnings;
  const size_t completed = evidence.completed.size();
  if (is_thin(campaign, evidence)) {
    warnings.push_back(fmt::format("this rests on only {} completed trial{}", completed,
                                   completed == 1 ? "" : "s"));
  }
  for (const Parameter& parameter : campaign.parameters) {
    const double value =
        find_named(evidence.completed[best]->proposal.parameters, parameter.name)->value;
    if (parameter.choices.empty() && (value == parameter.min || value == parameter.max)) {
      warnings.push_back(fmt::format("{} is at its {} bound; a wider range may do better",
                                     parameter.name, value == parameter.min ? "lower" : "upper"));
    }
  }
  return warnings;
}

}  // namespace

std::optional<Recommendation> recommend(const Campaign& campaign, const Catalogue& catalogue,
                                        const History& history) {
  const Space space(campaign.parameters);
  const Evidence evidence(space, history);
  const std::vector<Index> eligible = evidence.usable(campaign);
  if (eligible.empty()) return std::nullopt;

  const CostModel model(kernel_of(campaign, catalogue, space), evidence);
  const Vector mean = model.process.predict(evidence.points, Gradients::no).mean.value;
  const Index best = *std::ranges::min_element(eligible, {}, [&](Index i) { return mean(i); });

  Recommendation result{estimate_at(model, *evidence.completed[best], evidence.points.row(best)),
                        std::nullopt, warnings_for(campaign, evidence, best),
                        is_thin(campaign, evidence)};
  if (const Trial* start = start_trial(history);
      start != nullptr && start->outcome.cost && !start->excluded) {
    const Vector point = place_of(space, *start);
    if (point.allFinite()) result.start = estimate_at(model, *start, point);
  }
  return result;
}

}  // namespace gaintune
