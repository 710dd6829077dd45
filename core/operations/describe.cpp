#include "core/operations/describe.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/engine/budget.hpp"

namespace gaintune {
namespace {

/// An object that grows copies its members, and looks each new key up. A long list of trials
/// cannot afford that.
class ObjectMaker {
 public:
  explicit ObjectMaker(size_t most) { members().reserve(most); }

  void add(std::string key, Json value) {
    members().emplace_back(std::move(key), std::move(value));
  }
  Json take() { return std::move(object_); }

 private:
  Json::object_t::Container& members() { return object_.get_ref<Json::object_t&>(); }

  Json object_ = Json::object();
};

Json describe(const Estimate& estimate) {
  const auto& [proposal, outcome] = std::tie(estimate.trial->proposal, estimate.trial->outcome);
  return {{"trial", proposal.trial},
          {"parameters", json_of(proposal.parameters)},
          {"gains", json_of(proposal.gains)},
          {"cost", json_of(estimate)},
          {"measured", *outcome.cost},
          {"applied", json_of(outcome.applied)},
          {"metrics", json_of(outcome.metrics)}};
}

}  // namespace

Json json_of(const Values& values) {
  ObjectMaker object(values.size());
  for (const Named& named : values) {
    object.add(named.name, !named.label.empty() ? Json(named.label)
                           : named.integer      ? Json(static_cast<int64_t>(named.value))
                                                : Json(named.value));
  }
  return object.take();
}

Json json_of(const Trial& trial) {
  const auto& [proposal, outcome] = std::tie(trial.proposal, trial.outcome);
  ObjectMaker json(16);
  json.add("trial", proposal.trial);
  json.add("status", name_of(outcome.status));
  json.add("cost", outcome.cost ? Json(*outcome.cost) : Json());
  json.add("feasible", outcome.feasible);
  json.add("excluded", trial.excluded.has_value());
  json.add("origin", name_of(proposal.origin));
  json.add("parameters", json_of(proposal.parameters));
  json.add("gains", json_of(proposal.gains));
  json.add("metrics", json_of(outcome.metrics));
  json.add("attempts", trial.attempts);
  json.add("stop", name_of(outcome.stop));
  if (!outcome.applied.empty()) json.add("applied", json_of(outcome.applied));
  if (!outcome.reason.empty()) json.add("reason", outcome.reason);
  if (!proposal.note.empty()) json.add("note", proposal.note);
  if (trial.excluded) json.add("exclusion", *trial.excluded);
  if (!trial.worker.empty()) json.add("worker", trial.worker);
  return json.take();
}

Json json_of(const CostInterval& cost) {
  return {{"mean", cost.mean}, {"low", cost.low}, {"high", cost.high}};
}

Json json_of(const Recommendation& found, const History& history) {
  Json json = describe(found.best);
  const Trial* start = start_trial(history);
  json["baseline"] = Json();
  json["gain"] = Json();
  if (found.start) {
    json["baseline"] = describe(*found.start);
  } else if (start != nullptr && start->failed() && !start->excluded) {
    json["baseline"] = json_of(*start);
  }
  if (found.start && found.start->trial != found.best.trial) {
    const Gain gain = gain_over(*found.start, found.best);
    json["gain"] = json_of(gain.cost);
    json["gain"]["percent"] = gain.percent ? json_of(*gain.percent) : Json();
  }
  json["warnings"] = found.warnings;
  json["thin"] = found.thin;
  return json;
}

Json json_of(const Names& names, const Chunk& chunk) {
  ObjectMaker object(names.size());
  for (size_t i = 0; i < names.size(); ++i) object.add(names[i], chunk[i]);
  return object.take();
}

std::string state_of(const Campaign& campaign, const Ledger& ledger, bool running) {
  Store& store = ledger.store();
  const bool on_rig = std::ranges::any_of(ledger.outstanding(), [&](int64_t number) {
    return ledger.trial(number).outcome.status == Status::running;
  });
  if (running) {
    if (store.fact(fact::stopping)) return "stopping";
    if (ledger.paused()) return on_rig ? "pausing" : "paused";
    return store.fact(fact::waiting) && !on_rig ? "waiting" : "running";
  }
  const auto run = store.last_run();
  if (!run) return "new";
  if (run->ending.empty() || (run->ending == "idle" && on_rig)) return "interrupted";
  if (run->ending == "finished" || run->ending == "failed") return run->ending;
  if (ledger.outstanding().empty() && spent_budget(campaign, ledger)) return "finished";
  return ledger.paused() && run->ending == "idle" ? "paused" : run->ending;
}

std::string wait_name(const Ledger& ledger) {
  return fmt::format("{}-{:x}", ledger.latest() != nullptr ? ledger.latest()->attempt : 0,
                     std::hash<std::optional<std::string>>()(ledger.store().fact(fact::waiting)));
}

Recording signals_of(const Ledger& ledger, int64_t trial) {
  const Trial& found = ledger.trial(trial);
  Recording recording = ledger.store().signals(found.attempt);
  if (recording.parts > 0) return recording;
  throw InputError(fmt::format("no signals are stored for trial {}{}", trial,
                               found.outstanding() ? "; they come with its result" : ""));
}

}  // namespace gaintune
