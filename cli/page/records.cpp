#include "cli/page/records.hpp"

#include <nlohmann/json.hpp>

#include "core/episode/reducer.hpp"

#include "core/search/forecast.hpp"

#include "cli/page/packing.hpp"

namespace gaintune {
namespace {

Json axis_of(const Parameter& parameter) {
  Json axis = {{"name", parameter.name},
               {"min", parameter.min},
               {"max", parameter.max},
               {"log", parameter.log},
               {"step", parameter.step}};
  // A few steps are drawn as choices are, each in a cell of its own.
  if (parameter.choices.empty() && parameter.levels() > 11) return axis;
  for (int64_t level = 0; level < parameter.levels(); ++level) {
    const Named choice = parameter.named(parameter.value_at(level));
    axis["choices"].push_back(choice.label.empty() ? Json(choice.value) : Json(choice.label));
  }
  return axis;
}

Json bounds_of(const std::vector<Bound>& bounds) {
  Json list = Json::array();
  for (const Bound& bound : bounds)
    list.push_back({{"name", bound.name}, {"min", bound.min}, {"max", bound.max}});
  return list;
}

/// Notes each pair of names that is compared, as in `r - y` or `overshoot(y, r)`.
void find_comparisons(const Node& node, std::set<Names>& pairs) {
  const auto& operands = node.arguments;
  const bool compares =
      node.name == "-" || std::ranges::count(reducer_kinds(), node.name, &ReducerKind::name) > 0;
  if (compares && operands.size() >= 2 && operands[0].kind == Node::Kind::name &&
      operands[1].kind == Node::Kind::name) {
    pairs.insert({{operands[0].name, operands[1].name}, {operands[1].name, operands[0].name}});
  }
  for (const Node& operand : operands) find_comparisons(operand, pairs);
}

/// Each reference, with the names that the campaign compares it with.
Json references_of(const Campaign& campaign) {
  std::set<Names> pairs;
  if (campaign.cost) find_comparisons(campaign.cost->root, pairs);
  for (const auto* lines : {&campaign.controller.law, &campaign.metrics}) {
    for (const Assignment& line : *lines) find_comparisons(line.value.root, pairs);
  }
  Json references = Json::array();
  for (const Assignment& reference : campaign.references) {
    Names followers;
    for (const Names& pair : pairs) {
      if (pair[0] == reference.name) followers.push_back(pair[1]);
    }
    references.push_back({{"name", reference.name}, {"followers", followers}});
  }
  return references;
}

}  // namespace

Json overview_of(const Subject& subject) {
  const Campaign& campaign = subject.campaign;
  Json axes = Json::array();
  for (const Parameter& parameter : campaign.parameters) axes.push_back(axis_of(parameter));
  Json forecasts = Json::array();
  for (const Trial& trial : subject.ledger.history()) {
    Json& pair = forecasts.emplace_back(Json::array());
    for (const Forecaster by : {Forecaster::model, Forecaster::twin}) {
      const auto expected = read_forecast(trial.proposal, by);
      pair.push_back(expected ? Json(expected->cost) : Json());
    }
  }
  const Trial* start = start_trial(subject.ledger.history());
  Json overview = {{"axes", axes},
                   {"limits", bounds_of(campaign.limits)},
                   {"constraints", bounds_of(campaign.constraints)},
                   {"references", references_of(campaign)},
                   {"outputs", campaign.controller.outputs},
                   {"cost", campaign.cost ? Json(campaign.cost->text) : Json()},
                   {"start", start != nullptr ? Json(start->proposal.trial) : Json()},
                   {"forecasts", std::move(forecasts)},
                   {"trials", nullptr}};
  overview["trials"] = operation_named("trials")(subject, Json::object());
  return overview;
}

Json episode_json(const Names& names, const Envelope& envelope) {
  const Chunk points = envelope.points();
  Json signals = Json::array();
  for (size_t i = 0; i < points.size(); ++i) {
    signals.push_back(packed(points[i], i == 0 ? Precision::fine : Precision::coarse));
    signals.back()["name"] = names[i];
    if (const auto lapses = envelope.lapses(i); !lapses.empty()) signals.back()["lapses"] = lapses;
  }
  return signals;
}

Json stored_episode(const Ledger& ledger, int64_t trial, size_t most_points) {
  const Trial& found = ledger.trial(trial);
  const Recording recording = ledger.store().signals(found.attempt);
  if (recording.parts == 0) return nullptr;
  return episode_json(recording.names, thinned(recording, found.outcome.samples, most_points));
}

}  // namespace gaintune
