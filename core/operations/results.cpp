// The operations that only read.
#include <fmt/core.h>

#include "core/engine/budget.hpp"
#include "core/operations/parts.hpp"

namespace gaintune::operation {
namespace {

constexpr size_t most_predicted = 100'000;
constexpr size_t most_numbers_as_json = 10'000'000;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const Trial* trial) { return trial != nullptr ? json_of(*trial) : Json(); }

/// As of the latest trial that the search's model had a part in.
Json twin_of(const Campaign& campaign, const Ledger& ledger) {
  std::string state = no_signals_yet;
  if (const char* obstacle = twin_obstacle(campaign)) {
    state = obstacle;
  } else if (const Trial* searched = ledger.last_searched()) {
    state = searched->proposal.twin;
  }
  if (state == twin_in_use) return {{"in_use", true}};
  return {{"in_use", false}, {"reason", state}};
}

}  // namespace

Json status(const Subject& subject, Value /*params*/) {
  const Ledger& ledger = subject.ledger;
  const auto run = ledger.store().last_run();
  Json json = Json::object();
  json["state"] = state_of(subject.campaign, ledger, subject.running);
  if (const auto waiting = ledger.store().fact(fact::waiting); waiting && subject.running)
    json.update({{"waiting_for", *waiting}, {"wait", wait_name(ledger)}});
  if (const auto rig = ledger.store().fact(fact::rig); rig && !subject.running) json["rig"] = *rig;
  json["paused"] = ledger.paused();
  json["trials"] = ledger.tally().done;
  json["budget"] = subject.campaign.trials;
  json["completed"] = ledger.tally().completed;
  json["unstable"] = ledger.tally().failed;
  json["excluded"] = ledger.tally().excluded;
  json["unbudgeted"] = ledger.tally().unbudgeted;
  json["outstanding"] = ledger.outstanding();
  json["lowest"] = or_null(ledger.lowest());
  json["latest"] = or_null(ledger.latest());
  json["twin"] = twin_of(subject.campaign, ledger);
  if (subject.running) json["seconds_left"] = or_null(seconds_left(subject.campaign, ledger));
  if (run) json["started"] = run->started;
  if (subject.running && run) json["socket"] = run->socket;
  if (subject.running && run && !run->tcp.empty()) json["tcp"] = run->tcp;
  if (!subject.running && run && !run->message.empty()) json["message"] = run->message;
  return json;
}

Json trials(const Subject& subject, Value params) {
  const History& history = subject.ledger.history();
  int64_t first = params.find("from") ? number_in(params["from"]) - 1 : 0;
  if (const auto last = params.find("last"))
    first = std::max(first, std::ssize(history) - number_in(*last));
  Json list = Json::array();
  for (int64_t i = first; i < std::ssize(history); ++i) list.push_back(json_of(history[i]));
  return list;
}

Json best(const Subject& subject, Value /*params*/) {
  const History& history = subject.ledger.history();
  const auto found = recommend(subject.campaign, Catalogue(subject.campaign.plugin_path), history,
                               subject.ledger.traces(subject.campaign));
  if (!found)
    throw std::runtime_error(std::string("no gains to recommend: ") +
                             why_no_recommendation(history));
  return json_of(*found, history);
}

Json predict(const Subject& subject, Value params) {
  const Campaign& campaign = subject.campaign;
  const auto given = params["points"].list();
  if (given.empty() || given.size() > most_predicted)
    params["points"].fail(fmt::format("give from 1 to {} points", most_predicted));
  std::vector<Values> points;
  points.reserve(given.size());
  for (const Value point : given) points.push_back(campaign.choose(point));
  const auto forecasts =
      gaintune::predict(campaign, Catalogue(campaign.plugin_path), subject.ledger.history(), points,
                        subject.ledger.traces(campaign));
  if (!forecasts) throw std::runtime_error("there is no model yet: no trial has been completed");
  Json list = Json::array();
  for (size_t i = 0; i < points.size(); ++i) {
    list.push_back({{"parameters", json_of(points[i])},
                    {"cost", json_of((*forecasts)[i].cost)},
                    {"unstable", (*forecasts)[i].unstable}});
  }
  return list;
}

Json signals(const Subject& subject, Value params) {
  const Recording recording = signals_of(subject.ledger, number_in(params["trial"]));
  Chunk whole(recording.names.size());
  for (size_t part = 0; part < recording.parts; ++part) {
    const Chunk chunk = recording.part(part);
    for (size_t i = 0; i < chunk.size(); ++i)
      whole[i].insert(whole[i].end(), chunk[i].begin(), chunk[i].end());
    if (whole.size() * whole[0].size() > most_numbers_as_json) {
      throw InputError(fmt::format(
          "the episode has over {} numbers, too many for JSON; `gaintune signals` gives it as CSV",
          most_numbers_as_json));
    }
  }
  return json_of(recording.names, whole);
}

Json query(const Subject& subject, Value params) {
  return subject.ledger.store().query(params["sql"].text());
}

Json backup(const Subject& subject, Value params) {
  const std::filesystem::path copy = subject.path_in(params["file"]);
  if (!subject.ledger.store().last_run()) throw InputError("the campaign has not been run yet");
  subject.ledger.store().back_up(copy);
  return {{"file", copy.string()}, {"bytes", file_size(copy)}};
}

}  // namespace gaintune::operation
