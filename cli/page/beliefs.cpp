#include "cli/page/beliefs.hpp"

#include <nlohmann/json.hpp>

#include "cli/common/print.hpp"
#include "cli/page/packing.hpp"
#include "core/operations/describe.hpp"
#include "core/view/survey.hpp"

namespace gaintune {
namespace {

/// An interval can reach to infinity, where nothing is drawn.
Json packed_costs(const std::vector<CostInterval>& costs, double CostInterval::*part,
                  const Vector& seen) {
  const double reach = 100 * seen.cwiseAbs().maxCoeff() + 1e-300;
  std::vector<double> values;
  values.reserve(costs.size());
  for (const CostInterval& cost : costs) values.push_back(std::clamp(cost.*part, -reach, reach));
  return packed(values, Precision::fine, true);
}

Json section_json(const Section& section, const std::vector<size_t>& parameters,
                  const Vector& seen) {
  return {{"parameters", parameters},
          {"nodes", section.nodes},
          {"mean", packed_costs(section.costs, &CostInterval::mean, seen)},
          {"low", packed_costs(section.costs, &CostInterval::low, seen)},
          {"high", packed_costs(section.costs, &CostInterval::high, seen)},
          {"unstable", packed(section.unstable, Precision::coarse)},
          {"infeasible", packed(section.infeasible, Precision::coarse)},
          {"worth", packed(section.worth, Precision::coarse, true)}};
}

Json minima_json(const std::vector<PossibleMinimum>& minima, const Campaign& campaign) {
  const auto column = [&](const auto& part_of) {
    std::vector<double> values;
    values.reserve(minima.size());
    for (const PossibleMinimum& minimum : minima) values.push_back(part_of(minimum));
    return values;
  };
  Json places = Json::array();
  for (size_t i = 0; i < campaign.parameters.size(); ++i) {
    places.push_back(
        packed(column([i](const auto& minimum) { return minimum.parameters[i].value; }),
               Precision::fine, campaign.parameters[i].log));
  }
  return {{"places", places},
          {"chances",
           packed(column([](const auto& minimum) { return minimum.chance; }), Precision::coarse)}};
}

}  // namespace

Snapshot::Snapshot(const Subject& subject, int64_t after) : campaign(subject.campaign) {
  const History& whole = subject.ledger.history();
  history.assign(whole.begin(), whole.begin() + std::min(after, std::ssize(whole)));
  // The search keeps away from a trial that is under way, which would only blur the picture of
  // why it was chosen.
  while (!history.empty() && history.back().outstanding()) history.pop_back();
  traces = Shelf(subject.ledger.store()).traces(campaign, history);
}

Beliefs::Beliefs(const Snapshot& snapshot)
    : snapshot_(snapshot),
      catalogue_(snapshot.campaign.plugin_path),
      predictor_(snapshot.campaign, catalogue_, snapshot.history, snapshot.traces) {}

/// With the twin each node is a replay, whose time goes with the samples and the signals squared.
Detail Beliefs::affordable() const {
  constexpr Detail plain{12, 4, 21};
  const bool guided = predictor_.belief() != nullptr && predictor_.belief()->guided();
  const auto led = [](const Trial& trial) { return trial.proposal.twin == twin_in_use; };
  if (!guided && std::ranges::none_of(snapshot_.history, led)) return plain;
  size_t work = 0;
  for (const auto& [attempt, trace] : snapshot_.traces) {
    const size_t signals = trace.columns.size();
    if (signals > 0) work = std::max(work, trace.columns[0].size() * signals * signals);
  }
  Detail detail = work < 15'000   ? Detail{10, 3, 17}
                  : work < 50'000 ? Detail{5, 3, 11}
                                  : Detail{3, 2, 11};
  if (!guided) detail.map_size = plain.map_size;
  return detail;
}

Json Beliefs::answer() const {
  const Campaign& campaign = snapshot_.campaign;
  Json json = Json::object();
  if (const auto found = recommend(campaign, predictor_, snapshot_.history)) {
    json["best"] = json_of(*found, snapshot_.history);
    json["verdict"] = verdict_text(json["best"]);
  } else {
    json["why_none"] = why_no_recommendation(snapshot_.history);
  }
  if (predictor_.belief() != nullptr) json["importance"] = importance(campaign, predictor_);
  return json;
}

Json Beliefs::frame(const Sections& sections, Index map_size) const {
  Json json = {{"after", snapshot_.history.size()}};
  if (predictor_.belief() == nullptr) return json;
  const Survey survey(snapshot_.campaign, catalogue_, predictor_);
  json["twin"] = predictor_.belief()->guided();
  json["held"] = json_of(survey.held());
  json["minima"] = minima_json(survey.minima(), snapshot_.campaign);
  for (const auto& parameters : sections) {
    const Index size = parameters.size() == 1 ? 2 * map_size - 1 : map_size;
    json["sections"].push_back(
        section_json(survey.section(parameters, size), parameters, predictor_.evidence().costs));
  }
  return json;
}

}  // namespace gaintune
