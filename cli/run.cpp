#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "core/engine/budget.hpp"
#include "operate.hpp"
#include "session.hpp"
#include "text.hpp"

namespace gaintune {
namespace {

std::string opening_line(const Location& location, const Campaign& campaign,
                         const History& history) {
  const std::string database = location.database;
  if (const auto spent = spent_budget(campaign, history))
    return fmt::format("In {}, {}; a larger one goes on", database, *spent);
  if (!history.empty())
    return fmt::format("Resuming {} after {} trials", database, count_done(history));
  return campaign.hours
             ? fmt::format("Running for up to {} hours into {}", *campaign.hours, database)
             : fmt::format("Running {} trials into {}", campaign.trials, database);
}

/// The lock, the socket and the log are all gone when this returns.
Exit run_campaign(const Arguments& arguments, const Location& location, const Setup& setup) {
  auto lock = take_lock(location);
  if (!lock) refuse_running(location);
  EngineSession session(std::move(lock), arguments, location, setup);
  const History& history = session.ledger.history();
  session.progress.note(opening_line(location, setup.campaign(), history));
  Ending ending = session.engine.run();
  const bool early =
      ending.kind == Ending::Kind::finished && count_done(history) < setup.campaign().trials;
  session.progress.note(early ? "Finished: " + ending.message + "." : "");
  ending.message += fmt::format("\n{} trials are stored; the same command resumes the campaign.",
                                count_done(history));
  return exit_for(ending);
}

}  // namespace

Exit run_command(const Arguments& arguments) {
  const Location location(arguments);
  const auto setup = location.setup(arguments);
  const Exit exit = run_campaign(arguments, location, *setup);
  try {
    if (exit == done) show_result(arguments, "best", perform("best", Json::object(), location));
  } catch (const std::runtime_error& none) {
    complain(none.what());
  }
  return exit;
}

}  // namespace gaintune
