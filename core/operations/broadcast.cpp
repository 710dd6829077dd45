#include "core/operations/broadcast.hpp"

#include <nlohmann/json.hpp>

#include "core/operations/describe.hpp"

namespace gaintune {

Json Broadcast::subscribe(const Json& params, Peer& peer) {
  const Names known{"trials", "state", "signals"};
  const Json& given = params.is_array() && params.size() == 1           ? params[0]
                      : params.size() == 1 && params.contains("topics") ? params["topics"]
                                                                        : params;
  const auto is_known = [&](const Json& topic) {
    return topic.is_string() && std::ranges::count(known, topic.get<std::string>()) > 0;
  };
  if (!params.empty() &&
      (!given.is_array() || !std::all_of(given.begin(), given.end(), is_known))) {
    throw InputError(R"(params: give only "topics", a list of any of: )" + listed(known));
  }
  look_round();
  const Names topics = params.empty() ? known : given.get<Names>();
  peer.topics = {topics.begin(), topics.end()};
  state_ = state_of(setup_.campaign(), ledger_, running_);
  Json json = standing();
  json["topics"] = peer.topics;
  return json;
}

Json Broadcast::standing() const {
  Json json = {{"state", state_}, {"trials", ledger_.tally().done}};
  if (state_ == "waiting") json["waiting_for"] = ledger_.store().fact(fact::waiting).value_or("");
  if (const auto run = ledger_.store().last_run(); run && !running_) json["message"] = run->message;
  return json;
}

void Broadcast::look_round() {
  if (state_.empty()) return;
  try {
    const std::string was = std::exchange(state_, state_of(setup_.campaign(), ledger_, running_));
    if (was != state_) server_.publish("state", "state", [this] { return standing(); });
  } catch (const StoreBusy&) {
    // With no write-ahead log a writer keeps readers out. That is no reason for the run to end.
  }
}

void Broadcast::end() {
  running_ = false;
  look_round();
}

void Broadcast::publish(const Trial& trial) {
  look_round();
  server_.publish("trials", "trial", [&] { return json_of(trial); });
}

void Broadcast::began(const Trial& trial) {
  publish(trial);
  next_.began(trial);
}

void Broadcast::sampled(const Trial& trial, int64_t first, const Chunk& chunk) {
  const auto params = [&] {
    Json json = {{"trial", trial.proposal.trial}, {"attempt", trial.attempt}, {"first", first}};
    json["signals"] = json_of(setup_.recorded(), chunk);
    return json;
  };
  server_.publish("signals", "signals", params, Server::Delivery::when_idle);
}

void Broadcast::ended(const Trial& trial) {
  server_.publish("trials", "trial", [&] { return json_of(trial); });
  next_.ended(trial);
}

void Broadcast::amended(const Trial& trial) {
  publish(trial);
  next_.amended(trial);
}

void Broadcast::imported(int64_t first, int64_t last) {
  server_.publish("trials", "imported", [&] { return Json{{"first", first}, {"last", last}}; });
  next_.imported(first, last);
}

}  // namespace gaintune
