#include "core/engine/operations.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/engine/budget.hpp"
#include "core/search/recommend.hpp"

namespace gaintune {
namespace {

Json json_of(const Values& values) {
  Json object = Json::object();
  for (const Named& named : values) {
    object[named.name] = !named.label.empty() ? Json(named.label)
                         : named.integer      ? Json(static_cast<int64_t>(named.value))
                                              : Json(named.value);
  }
  return object;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const Trial& trial) {
  const auto& [proposal, outcome] = std::tie(trial.proposal, trial.outcome);
  Json json = Json::object();
  json["trial"] = proposal.trial;
  json["status"] = name_of(outcome.status);
  json["cost"] = or_null(outcome.cost);
  json["feasible"] = outcome.feasible;
  json["excluded"] = trial.excluded.has_value();
  json["origin"] = name_of(proposal.origin);
  json["parameters"] = json_of(proposal.parameters);
  json["gains"] = json_of(proposal.gains);
  json["metrics"] = json_of(outcome.metrics);
  json["attempts"] = trial.attempts;
  json["stop"] = name_of(outcome.stop);
  if (!outcome.applied.empty()) json["applied"] = json_of(outcome.applied);
  if (!outcome.reason.empty()) json["reason"] = outcome.reason;
  if (!proposal.note.empty()) json["note"] = proposal.note;
  if (trial.excluded) json["exclusion"] = *trial.excluded;
  return json;
}

Json json_of(const Estimate& estimate) {
  const Proposal& proposal = estimate.trial->proposal;
  return {{"trial", proposal.trial},
          {"parameters", json_of(proposal.parameters)},
          {"gains", json_of(proposal.gains)},
          {"cost", {{"mean", estimate.mean}, {"low", estimate.low}, {"high", estimate.high}}},
          {"measured", or_null(estimate.trial->outcome.cost)},
          {"applied", json_of(estimate.trial->outcome.applied)},
          {"metrics", json_of(estimate.trial->outcome.metrics)}};
}

Json status(const Subject& subject, Value params) {
  params.allow({});
  const History& history = subject.ledger.history();
  const auto run = subject.ledger.store().last_run();
  const auto count = [&](auto test) { return std::ranges::count_if(history, test); };
  Json json = Json::object();
  json["state"] = subject.running       ? "running"
                  : !run                ? "new"
                  : run->ending.empty() ? "interrupted"
                                        : run->ending;
  if (const auto waiting = subject.ledger.store().fact(fact::waiting); waiting && subject.running) {
    json["state"] = "waiting";
    json["waiting_for"] = *waiting;
  }
  if (const auto rig = subject.ledger.store().fact(fact::rig); rig && !subject.running)
    json["rig"] = *rig;
  json["trials"] = count_done(history);
  json["budget"] = subject.campaign.trials;
  json["completed"] = count([](const Trial& trial) { return trial.outcome.cost.has_value(); });
  json["unstable"] = count(&Trial::failed);
  json["excluded"] = count([](const Trial& trial) { return trial.excluded.has_value(); });
  const Trial* lowest = lowest_reading(history);
  json["lowest"] = lowest != nullptr ? json_of(*lowest) : Json();
  json["latest"] =
      history.empty() ? Json() : json_of(*std::ranges::max_element(history, {}, &Trial::attempt));
  if (subject.running) json["seconds_left"] = or_null(seconds_left(subject.campaign, history));
  if (run) json["started"] = run->started;
  if (subject.running && run) json["socket"] = run->socket;
  if (!subject.running && run && !run->message.empty()) json["message"] = run->message;
  return json;
}

Json trials(const Subject& subject, Value params) {
  params.allow({});
  Json list = Json::array();
  for (const Trial& trial : subject.ledger.history()) list.push_back(json_of(trial));
  return list;
}

Json best(const Subject& subject, Value params) {
  params.allow({});
  const History& history = subject.ledger.history();
  const auto found = recommend(subject.campaign, Catalogue(subject.campaign.plugin_path), history);
  if (history.empty()) throw std::runtime_error("no gains to recommend: nothing has been run");
  if (!found) {
    throw std::runtime_error(
        "no gains to recommend: no trial within the ranges has been completed and feasible");
  }
  Json json = json_of(found->best);
  const Trial* start = start_trial(history);
  json["baseline"] = Json();
  if (found->start) {
    json["baseline"] = json_of(*found->start);
  } else if (start != nullptr && start->failed() && !start->excluded) {
    json["baseline"] = json_of(*start);
  }
  json["warnings"] = found->warnings;
  json["thin"] = found->thin;
  return json;
}

Json exclude(const Subject& subject, Value params) {
  params.allow({"trial", "reason", "undo"});
  const int64_t number = params["trial"].integer(1, int64_t{1} << 40U);
  const auto reason = params.find("reason");
  const bool undo = params.find("undo") && params["undo"].boolean();
  subject.ledger.exclude(number, undo ? std::nullopt : std::optional(reason ? reason->text() : ""));
  return json_of(subject.ledger.trial(number));
}

Json resume(const Subject& subject, Value params) {
  params.allow({});
  return {{"resumed", subject.controls->go_ahead()}};
}

Json try_values(const Subject& subject, Value params) {
  params.allow({"parameters"});
  return {{"trial", subject.controls->enqueue(subject.campaign.choose(params["parameters"]))}};
}

}  // namespace

Json Operation::operator()(const Subject& subject, const Json& params) const {
  return perform(subject, Tree(params.empty() ? Json::object() : params, "params").root());
}

std::span<const Operation> operations() {
  using enum Operation::Effect;
  static constexpr std::array<Operation, 6> table{{
      {"status", reads, status},
      {"trials", computes, trials},
      {"best", computes, best},
      {"exclude", writes, exclude},
      {"resume", steers, resume},
      {"try", steers, try_values},
  }};
  return table;
}

const Operation& operation_named(std::string_view name) {
  for (const Operation& operation : operations()) {
    if (name == operation.name) return operation;
  }
  throw std::logic_error("no operation named " + std::string(name));
}

}  // namespace gaintune
