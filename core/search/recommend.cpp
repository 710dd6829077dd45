#include "core/search/recommend.hpp"

#include <fmt/core.h>

namespace gaintune {
namespace {

/// A trial that met its constraints may have been lucky. Below this chance of doing so again, it
/// is passed over while there is another.
constexpr double sure_enough = 0.8;
/// As a fraction of each range.
constexpr double beside = 0.1;

struct Pick {
  Index row;
  double chance;  ///< Of meeting the constraints.
};

/// How often the constraints were met at all but these very gains, counting one success more.
double record_at(const Evidence& evidence, const Vector& point) {
  constexpr double same = 0.001;
  const Vector gaps =
      (evidence.points.rowwise() - point.transpose()).cwiseAbs().rowwise().maxCoeff();
  double met = 1;
  for (Index i = 0; i < gaps.size(); ++i)
    met += gaps(i) < same && evidence.completed[i]->outcome.feasible ? 1 : 0;
  return met / static_cast<double>(1 + (gaps.array() < same).count());
}

Pick pick(const Predictor& predictor, std::vector<Index> rows) {
  const Belief& belief = *predictor.belief();
  const Points& points = predictor.evidence().points;
  std::vector<Index> near = rows;
  if (belief.ranked().rows() < points.rows())
    std::erase_if(near, [&](Index row) { return !belief.holds(points.row(row)); });
  if (!near.empty()) rows = near;
  const Points candidates = points(rows, Eigen::all);
  const Vector mean = belief.estimate(candidates).mean.value;
  Vector chance =
      belief.log_chance_feasible(candidates, Gradients::no, Judged::reading).value.array().exp();
  // Right on a constraint's edge, the model is surer than the trials there bear out.
  while (true) {
    const double needed = std::min(sure_enough, chance.maxCoeff());
    Index best = 0;
    (chance.array() >= needed).select(mean, HUGE_VAL).minCoeff(&best);
    const double record = record_at(predictor.evidence(), candidates.row(best));
    if (!(record < chance(best))) return {rows[best], chance(best)};
    chance(best) = record;
  }
}

bool is_thin(const Campaign& campaign, const Evidence& evidence) {
  return evidence.completed.size() < 3 * campaign.parameters.size() + 2;
}

Names warnings_for(const Campaign& campaign, const Evidence& evidence, const Pick& best) {
  Names warnings;
  const size_t completed = evidence.completed.size();
  if (is_thin(campaign, evidence)) {
    warnings.push_back(fmt::format("this rests on only {} completed trial{}", completed,
                                   completed == 1 ? "" : "s"));
  }
  for (const Parameter& parameter : campaign.parameters) {
    const double value =
        find_named(evidence.completed[best.row]->proposal.parameters, parameter.name)->value;
    if (parameter.choices.empty() && (value == parameter.min || value == parameter.max)) {
      warnings.push_back(fmt::format("{} is at its {} bound; a wider range may do better",
                                     parameter.name, value == parameter.min ? "lower" : "upper"));
    }
  }
  if (evidence.failures.rows() > 0) {
    const double gap = (evidence.failures.rowwise() - evidence.points.row(best.row))
                           .cwiseAbs()
                           .rowwise()
                           .maxCoeff()
                           .minCoeff();
    if (gap < beside) {
      warnings.push_back(fmt::format(
          "this is beside instability: an unstable trial was within {:.2g}% of each range",
          100 * gap));
    }
  }
  if (best.chance < sure_enough) {
    warnings.push_back(fmt::format(
        "the chance that this meets the constraints again is only {:.0f}%", 100 * best.chance));
  }
  return warnings;
}

}  // namespace

std::optional<Recommendation> recommend(const Campaign& campaign, const Catalogue& catalogue,
                                        const History& history, const Traces& traces) {
  return recommend(campaign, Predictor(campaign, catalogue, history, traces), history);
}

const char* why_no_recommendation(const History& history) {
  return history.empty() ? "nothing has been run"
                         : "no trial within the ranges has been completed and feasible";
}

Gain gain_over(const Estimate& start, const Estimate& best) {
  const auto difference = [&](const auto& scaled) {
    const double from = scaled(start.mean);
    const double to = scaled(best.mean);
    return CostInterval{from - to,
                        from - to - std::hypot(from - scaled(start.low), scaled(best.high) - to),
                        from - to + std::hypot(scaled(start.high) - from, to - scaled(best.low))};
  };
  Gain gain{difference(std::identity()), std::nullopt};
  if (start.low > 0 && best.low > 0) {
    const auto [mean, low, high] = difference([](double cost) { return std::log(cost); });
    gain.percent = {-100 * std::expm1(-mean), -100 * std::expm1(-low), -100 * std::expm1(-high)};
  }
  return gain;
}

std::optional<Recommendation> recommend(const Campaign& campaign, const Predictor& predictor,
                                        const History& history) {
  const Evidence& evidence = predictor.evidence();
  const std::vector<Index> eligible = evidence.usable(campaign);
  if (eligible.empty()) return std::nullopt;

  const Pick best = pick(predictor, eligible);
  const Trial* chosen = evidence.completed[best.row];
  Recommendation result{{predictor.cost_of(*chosen), chosen},
                        std::nullopt,
                        warnings_for(campaign, evidence, best),
                        is_thin(campaign, evidence)};
  const Trial* start = start_trial(history);
  if (start == nullptr || !start->outcome.cost || start->excluded) return result;
  const bool unbeaten = start->proposal.parameters == chosen->proposal.parameters;
  result.start = {unbeaten ? predictor.cost_of(*start) : predictor.readings_like(*start, history),
                  start};
  return result;
}

}  // namespace gaintune
