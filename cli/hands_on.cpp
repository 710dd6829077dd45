// The commands by which a person works the rig: try, apply, and check --rig.
#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "db/sqlite_store.hpp"
#include "operate.hpp"
#include "print.hpp"
#include "session.hpp"
#include "text.hpp"

namespace gaintune {
namespace {

Json chosen_values(const Arguments& arguments, const Campaign& campaign) {
  Json values = Json::object();
  for (size_t i = 1; i < arguments.operands.size(); ++i) {
    const std::string& word = arguments.operands[i];
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    if (equals == std::string::npos || values.contains(name)) {
      throw InputError(fmt::format("\"{}\": give each parameter once, as NAME=VALUE", word));
    }
    const std::string value = word.substr(equals + 1);
    const auto parameter = std::ranges::find(campaign.parameters, name, &Parameter::name);
    const bool is_word = parameter != campaign.parameters.end() && parameter->words();
    values[name] = !is_word && Json::accept(value) ? parse_json(value) : Json(value);
  }
  return values;
}

int64_t try_in_running_campaign(const Json& values, const Location& location) {
  const int64_t number = perform("try", {{"parameters", values}}, location)["trial"];
  say(fmt::format("The running campaign has it next in line, as trial {}.\n", number));
  for (bool over = false; !over; usleep(100'000)) {
    over = CampaignLock::holder(location.database) == 0;
    const History history = open_store(location.database, Access::read)->history();
    if (number <= std::ssize(history) && !history[number - 1].proposed() &&
        history[number - 1].outcome.status != Status::running) {
      return number;
    }
  }
  throw std::runtime_error("the campaign ended before it ran this trial");
}

}  // namespace

Exit try_command(const Arguments& arguments) {
  const Location location(arguments);
  const auto setup = location.setup(arguments);
  const Json values = chosen_values(arguments, setup->campaign());
  const Values parameters = setup->campaign().choose(Tree(values).root());
  int64_t number = 0;
  if (auto lock = take_lock(location)) {
    EngineSession session(std::move(lock), arguments, location, *setup);
    number = session.engine.enqueue(parameters);
    if (const Exit exit = exit_for(session.engine.run_queue()); exit != done) return exit;
  } else {
    number = try_in_running_campaign(values, location);
  }
  const Json trial = perform("trials", Json::object(), location).at(number - 1);
  show_result(arguments, "try", trial);
  return trial["status"] == "completed" || trial["status"] == "unstable" ? done : failed;
}

Exit apply_command(const Arguments& arguments) {
  const Location location(arguments);
  const auto setup = location.setup(arguments);
  if (!setup->shape().settable) {
    throw InputError(
        fmt::format("the {} \"{}\" keeps no gains between episodes; `gaintune best` shows them",
                    setup->plugins().front().kind, setup->plugins().front().name));
  }
  if (!location.stored) throw InputError(location.file.string() + " has not been run yet");
  auto lock = take_lock(location);
  if (!lock) refuse_running(location);
  EngineSession session(std::move(lock), arguments, location, *setup, false);
  const Subject subject{setup->campaign(), session.ledger, false};
  Json best = operation_named("best")(subject, {});
  say(fmt::format("{}\n{}\n", result_text("best", best),
                  result_text("status", operation_named("status")(subject, {}))));
  if (best["thin"] && !arguments.has("force")) {
    throw InputError(
        "too few trials stand behind these gains; run more, or give --force to apply them all the "
        "same");
  }
  Values read_back;
  const Proposal proposal = session.ledger.trial(best["trial"]).proposal;
  if (const Exit exit = exit_for(session.engine.apply(proposal, read_back)); exit != done)
    return exit;
  best["applied"] = Json::object();
  for (const Named& value : read_back) best["applied"][value.name] = value.value;
  show(arguments.has("json")
           ? dump_json(best) + '\n'
           : fmt::format("Wrote the gains of trial {}; {}\nThey last until the device restarts, "
                         "unless you save them in it.\n",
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
  for (int look = 0; look < 4 && loop.signal() == 0; ++look) {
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
  return loop.signal() == 0 ? done : stopped;
}

}  // namespace gaintune
