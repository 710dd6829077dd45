#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/common/operate.hpp"
#include "cli/common/session.hpp"
#include "cli/common/text.hpp"
#include "cli/page/dashboard.hpp"
#include "commands.hpp"
#include "core/engine/budget.hpp"

namespace gaintune {
namespace {

constexpr int64_t most_workers = 128;

int workers_for(const Arguments& arguments, const Setup& setup) {
  const int64_t workers = whole_number(arguments.value("workers").value_or("1"), "--workers");
  if (workers < 1 || workers > most_workers)
    throw InputError(fmt::format("--workers must be from 1 to {}", most_workers));
  if (workers > 1 && (setup.shape().physical || setup.shape().live))
    throw InputError("--workers is for simulations; a physical rig is never shared");
  if (workers > 1 && setup.shape().external) {
    throw InputError(
        "--workers is for simulations that gaintune runs; for several trials at once on this rig, "
        "have each of your own workers `ask` under its own --worker NAME");
  }
  return static_cast<int>(workers);
}

std::string opening_line(const Location& location, const Campaign& campaign, const Ledger& ledger) {
  const std::string database = location.database;
  if (const auto spent = spent_budget(campaign, ledger))
    return fmt::format("In {}, {}; a larger one goes on", database, *spent);
  if (!ledger.history().empty())
    return fmt::format("Resuming {} after {} trials", database, ledger.tally().done);
  return campaign.hours
             ? fmt::format("Running for up to {} hours into {}", *campaign.hours, database)
             : fmt::format("Running {} trials into {}", campaign.trials, database);
}

/// The lock, the socket and the log are all gone when this returns.
Exit run_campaign(const Arguments& arguments, const Location& location, const Setup& setup,
                  const std::optional<Dashboard>& dashboard) {
  const int workers = workers_for(arguments, setup);
  auto lock = take_lock(location);
  if (!lock) refuse_running(location);
  EngineSession session(std::move(lock), arguments, location, setup, {workers});
  const Ledger& ledger = session.ledger();
  session.note(opening_line(location, setup.campaign(), ledger));
  if (!spent_budget(setup.campaign(), ledger)) {
    if (dashboard) session.note("The dashboard is at " + dashboard->address());
    if (setup.shape().external) session.note("Serving `ask` and `tell` on " + session.socket());
    if (ledger.paused())
      session.note("The campaign is paused. To go on: gaintune resume " + location.file.string());
  }
  Ending ending = session.engine().run();
  const bool early =
      ending.kind == Ending::Kind::finished && ledger.tally().done < setup.campaign().trials;
  session.note(early ? "Finished: " + ending.message + "." : "");
  ending.message += fmt::format("\n{} trials are stored; the same command resumes the campaign.",
                                ledger.tally().done);
  return session.conclude(ending);
}

}  // namespace

Exit run_command(const Arguments& arguments) {
  const Location location(arguments);
  const auto setup = location.setup();
  if (arguments.has("port") && !arguments.has("dashboard"))
    throw InputError("--port has no use without --dashboard");
  std::optional<Dashboard> dashboard;
  if (arguments.has("dashboard")) dashboard.emplace(arguments, location);
  const Exit exit = run_campaign(arguments, location, *setup, dashboard);
  try {
    if (exit == done) show_result(arguments, "best", perform("best", Json::object(), location));
  } catch (const std::runtime_error& none) {
    complain(none.what());
  }
  return exit;
}

}  // namespace gaintune
