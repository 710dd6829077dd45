#include "cli/common/operate.hpp"

#include <fmt/core.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "cli/common/export.hpp"
#include "cli/common/print.hpp"
#include "cli/common/session.hpp"
#include "cli/common/text.hpp"
#include "core/engine/edits.hpp"
#include "core/posix/lock.hpp"
#include "core/posix/process.hpp"
#include "core/rpc/client.hpp"
#include "db/sqlite_store.hpp"

namespace gaintune {
namespace {

using Effect = Operation::Effect;

/// Calls it until it has an answer, however long another program has the database locked.
Json until_answered(const std::function<Json()>& call, const std::function<void()>& pause) {
  for (bool told = false;; pause()) {
    try {
      if (Json result = call(); !result.is_null()) return result;
    } catch (const StoreBusy& busy) {
      if (!std::exchange(told, true)) complain(fmt::format("{}; waiting", busy.what()));
    }
  }
}

/// By the campaign as it was last run or, if it never was, as `unrun` gives it.
void visit(const std::filesystem::path& database, Access access,
           const std::function<Campaign()>& unrun, const std::function<void(Subject)>& visitor) {
  const auto store = open_store(database, access);
  Ledger ledger(*store);
  const auto run = store->last_run();
  const Campaign campaign = run ? read_campaign(store->revision(run->revision)) : unrun();
  const bool running =
      access == Access::read && run && run->ending.empty() && CampaignLock::runner(database) != 0;
  Observer nobody;
  visitor({campaign, ledger, nobody, running});
}

Json on_database(const Operation& operation, const Json& params,
                 const std::filesystem::path& database, const std::function<Campaign()>& unrun,
                 bool local = true) {
  Json result;
  visit(database, operation.only_reads() ? Access::read : Access::write, unrun,
        [&](Subject subject) {
          subject.local = local;
          result = until_answered([&] { return operation(subject, params); }, [] {});
        });
  return result;
}

std::string prepare_unwritten(const Operation& operation, const Json& params,
                              const Location& location, const Setup& setup) {
  const auto store = open_store(location.database, Access::read);
  Ledger ledger(*store);
  Observer nobody;
  return operation.preparation({setup.campaign(), ledger, nobody, false, &setup}, params);
}

/// Takes up the file's campaign, with any edits, as a run would.
void take_up(const Location& location, const Setup& setup, Ledger& ledger) {
  const Resumption resumption = location.naming_file([&] { return check_resume(setup, ledger); });
  ledger.begin_run(resumption.start);
  for (const std::string& line : edit_notes(resumption)) say(printable(line) + '\n');
  if (!setup.shape().external) return;
  for (const Trial& trial : ledger.history()) {
    if (trial.outcome.status == Status::running)  // on a rig that the campaign used to have
      ledger.finish(trial.proposal.trial, {Status::interrupted}, {});
  }
}

/// With the campaign's lock, and no run.
Json record(const Operation& operation, const Json& params, const Location& location) {
  // A result belongs to the campaign that asked for it, whatever the file says by now.
  const bool telling = operation.name == std::string("tell");
  const auto setup = telling && location.stored ? location.last_setup() : location.setup();
  if (telling || operation.name == std::string("ask")) setup->require_external();
  if (telling && !location.stored) throw InputError("no trial has been asked for yet");
  // A bad file leaves no trace.
  std::string prepared;
  if (operation.effect == Effect::imports)
    prepared = prepare_unwritten(operation, params, location, *setup);

  const auto store = open_store(location.database, Access::write);
  Ledger ledger(*store);
  Proposer proposer(*setup, ledger);
  Observer nobody;
  Subject subject{setup->campaign(), ledger, nobody, false, setup.get(), &proposer};
  bool ready = false;
  return until_answered(
      [&] {
        if (!ready && !telling) take_up(location, *setup, ledger);
        if (!std::exchange(ready, true) && prepared.empty())
          prepared = operation.preparation(subject, params);
        subject.prepared = prepared;
        return operation(subject, params);
      },
      [] { usleep(1000); });
}

std::optional<Json> ask_holder(const Operation& operation, const Json& params,
                               const Location& location, double patience) {
  const auto run = open_store(location.database, Access::read)->last_run();
  if (!run || !run->ending.empty()) return std::nullopt;
  return call_remote(run->socket, CampaignLock::holder(location.database), operation.name, params,
                     patience);
}

}  // namespace

Json perform(const std::string& name, const Json& params, const Location& location) {
  const Operation& operation = operation_named(name);
  const auto directly = [&] {
    return on_database(operation, params, location.database, [&] { return location.campaign(); });
  };
  if (operation.only_reads()) return directly();
  const bool steers = operation.effect == Effect::steers;
  const bool writes = operation.effect == Effect::writes;
  if (steers || writes) location.require_stored();

  // The holder may be just starting or ending, or be another command, which may be searching.
  const double patience = name == "abort" ? 2 : steers ? 30 : HUGE_VAL;
  const auto holder = [&] {
    return fmt::format("process {} has {} locked, and does not answer",
                       CampaignLock::holder(location.database), location.database.string());
  };
  std::optional<Json> result;
  double remark_due = now() + 5;
  wait_for(std::min(patience, 600.0), [&] {
    if (const auto lock = CampaignLock::try_take(location.database)) {
      if (steers) throw std::runtime_error("the campaign is not running");
      result = writes ? directly() : record(operation, params, location.afresh());
    } else {
      result = ask_holder(operation, params, location, patience);
    }
    if (!result && now() > remark_due) {
      remark_due = HUGE_VAL;
      complain(holder() + " yet; waiting");
    }
    return result.has_value();
  });
  if (!result) throw std::runtime_error(holder());
  return std::move(*result);
}

Json abort_run(const Json& params, const Location& location) {
  try {
    return perform("abort", params, location);
  } catch (const std::runtime_error& failure) {
    const int holder = CampaignLock::holder(location.database);
    if (holder <= 0 || kill(holder, SIGTERM) != 0) throw;
    complain(fmt::format("{}; it was sent SIGTERM instead{}", failure.what(),
                         params.contains("unstable") ? ", which blames no gains" : ""));
    return {{"state", "stopping"}, {"signalled", true}};
  }
}

void read_campaign_at(const Location& location, const std::function<void(const Subject&)>& reader) {
  visit(
      location.database, Access::read, [&] { return location.campaign(); }, reader);
}

void show_result(const Arguments& arguments, const std::string& operation, const Json& result) {
  if (arguments.has("csv")) return show(result_csv(operation, result));
  show(arguments.has("json") ? dump_json(result) + '\n' : result_text(operation, result));
}

Exit perform_and_show(const Arguments& arguments, const Json& params) {
  if (arguments.has("csv") && arguments.has("json")) throw InputError("give --csv or --json");
  show_result(arguments, arguments.command,
              perform(arguments.command, params, Location(arguments)));
  return done;
}

std::string read_for_socket(std::string_view request) {
  const Json call = Json::parse(request);
  const Operation& operation = operation_named(call.at("method").get<std::string>());
  const auto unrun = []() -> Campaign { throw std::runtime_error("the run has not begun yet"); };
  return dump_json(on_database(operation, call.at("params"), call.at("database").get<std::string>(),
                               unrun, call.at("local")));
}

}  // namespace gaintune
