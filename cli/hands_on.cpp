// The commands by which a person works the rig: try, confirm, apply, and check --rig.
#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "cli/common/operate.hpp"
#include "cli/common/print.hpp"
#include "cli/common/session.hpp"
#include "cli/common/text.hpp"
#include "commands.hpp"
#include "db/sqlite_store.hpp"
#include "requests.hpp"

namespace gaintune {
namespace {

/// Trials that have been lined up.
struct Round {
  int64_t first, last;
  Exit exit = done;

  explicit Round(const Json& result)
      : first(result.value("first", result.value("trial", int64_t{0}))),
        last(result.value("last", first)) {}

  std::string text() const {
    return first == last ? fmt::format("trial {}", first)
                         : fmt::format("trials {} to {}", first, last);
  }
};

/// A round ends early at a trial that is not completed.
void await_round(const Location& location, const Round& round) {
  say(fmt::format("Next in line in the running campaign: {}.\n", round.text()));
  for (bool over = false; !over; usleep(100'000)) {
    over = CampaignLock::holder(location.database) == 0;
    for (const Trial& trial :
         open_store(location.database, Access::read)->trials(round.first, round.last)) {
      if (trial.proposed() || trial.outstanding()) break;
      if (trial.proposal.trial == round.last || trial.outcome.status != Status::completed) return;
    }
  }
  throw std::runtime_error("the campaign ended before it had run " + round.text());
}

/// Lines trials up by the command's operation and, unless the rig is external, sees them run.
Round run_round(const Arguments& arguments, const Location& location, const Setup& setup,
                const Json& params) {
  auto lock = setup.shape().external ? nullptr : take_lock(location);
  if (!lock) {
    const Round round(perform(arguments.command, params, location));
    if (!setup.shape().external) await_round(location, round);
    return round;
  }
  EngineSession session(std::move(lock), arguments, location, setup);
  Round round(session.call(arguments.command, params));
  round.exit = session.conclude(session.engine().run_queue());
  return round;
}

}  // namespace

Exit try_command(const Arguments& arguments) {
  const Location location(arguments);
  const auto setup = location.setup();
  const Json values = chosen_values(arguments, setup->campaign());
  setup->campaign().choose(Tree(values).root());  // refused before anything is written
  const Round round = run_round(arguments, location, *setup, {{"parameters", values}});
  if (round.exit != done) return round.exit;
  const Json trial = perform("trials", {{"from", round.first}}, location).at(0);
  show_result(arguments, "try", trial);
  return trial["status"] == "error" || trial["status"] == "interrupted" ? failed : done;
}

Exit confirm_command(const Arguments& arguments) {
  const Location location(arguments);
  location.require_stored();
  Json which = Json::object();
  if (!arguments.has("show")) {
    const auto setup = location.setup();
    const Round round = run_round(arguments, location, *setup, params_of(arguments));
    if (round.exit != done) return round.exit;
    if (setup->shape().external) {
      show(
          arguments.has("json")
              ? dump_json({{"first", round.first}, {"last", round.last}}) + '\n'
              : fmt::format("`ask` now hands out {}. Tell them, then: gaintune confirm {} --show\n",
                            round.text(), printable(location.file)));
      return done;
    }
    which["first"] = round.first;
  }
  const Json result = perform("confirmation", which, location);
  show_result(arguments, "confirmation", result);
  return result["best"]["cost"].is_null() && result["verdict"] != "unstable" ? failed : done;
}

Exit apply_command(const Arguments& arguments) {
  const Location location(arguments);
  const auto setup = location.setup();
  if (!setup->shape().settable) {
    throw InputError(
        fmt::format("the {} \"{}\" keeps no gains between episodes; `gaintune best` shows them",
                    setup->plugins().front().kind, setup->plugins().front().name));
  }
  location.require_stored();
  auto lock = take_lock(location);
  if (!lock) refuse_running(location);
  EngineSession session(std::move(lock), arguments, location, *setup, {.restore = false});
  Json best = session.call("best", {});
  say(fmt::format("{}\n{}\n", result_text("best", best),
                  result_text("status", session.call("status", {}))));
  if (best["thin"] && !arguments.has("force")) {
    throw InputError(
        "too few trials stand behind these gains; run more, or give --force to apply them all the "
        "same");
  }
  Values read_back;
  const Proposal proposal = session.ledger().trial(best["trial"]).proposal;
  if (const Exit exit = session.conclude(session.engine().apply(proposal, read_back)); exit != done)
    return exit;
  best["applied"] = Json::object();
  for (const Named& value : read_back) best["applied"][value.name] = value.value;
  show(arguments.has("json")
           ? dump_json(best) + '\n'
           : fmt::format("Wrote the gains of trial {}; {}\nThey last until the next trial, which "
                         "leaves the start gains, or until the device restarts. Save them in it.\n",
                         proposal.trial,
                         read_back.empty() ? "the campaign has no way to read them back."
                                           : "the device has " + values_text(read_back, false)));
  return done;
}

Exit check_rig(const Location& location, const Setup& setup) {
  const auto lock = take_lock(location);
  if (!lock) refuse_running(location);
  EventLoop loop;
  Supervisor supervisor(loop, setup, location.database, std::nullopt);
  if (const auto failure = supervisor.connect()) throw std::runtime_error(*failure);
  show(fmt::format("\nConnected. The stop was {}.\n", supervisor.left().stop == Stop::confirmed
                                                          ? "confirmed"
                                                          : "sent, and not confirmed"));
  if (!setup.shape().live) return done;

  const Outcome read = supervisor.perform({Task::read});
  if (read.status == Status::error) throw std::runtime_error(read.reason);
  const Values& gains = read.applied;
  show(gains.empty() ? "The campaign has no \"read\", so the device's gains are not known.\n"
                     : "The device's gains: " + values_text(gains, false) + '\n');
  for (int look = 0; look < 4 && !loop.interrupted(); ++look) {
    const Outcome seen = supervisor.perform({Task::look});
    if (seen.status == Status::error) {
      const std::string silence =
          seen.reason +
          "\nThat is as it should be only if the device sends its signals just while enabled.";
      const bool speaks = !gains.empty() || supervisor.left().stop == Stop::confirmed;
      if (seen.samples > 0 || !speaks || setup.campaign().safety.ready)
        throw std::runtime_error(seen.samples > 0 ? seen.reason : silence);
      show("No signals came while it is stopped: " + silence + '\n');
      break;
    }
    if (seen.status == Status::completed)
      show(fmt::format("  {} ({} samples)\n", values_text(seen.metrics), seen.samples));
  }
  return loop.interrupted() ? stopped : done;
}

}  // namespace gaintune
