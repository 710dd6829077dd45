#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "core/engine/edits.hpp"
#include "core/posix/lock.hpp"
#include "db/sqlite_store.hpp"
#include "location.hpp"
#include "operate.hpp"
#include "progress.hpp"
#include "text.hpp"

namespace gaintune {
namespace {

std::unique_ptr<CampaignLock> take_lock(const Location& location) {
  std::unique_ptr<CampaignLock> lock;
  // A command that writes has it for a moment, and so has a run that was just killed.
  if (!wait_for(1, [&] { return (lock = CampaignLock::try_take(location.database)) != nullptr; })) {
    throw InputError(fmt::format("{} is already being run, by process {}",
                                 location.database.string(),
                                 CampaignLock::holder(location.database)));
  }
  return lock;
}

std::string opening_line(const Location& location, const Campaign& campaign,
                         const History& history) {
  const std::string database = location.database;
  const int64_t done = count_done(history);
  if (history.empty()) return fmt::format("Running {} trials into {}", campaign.trials, database);
  if (done < campaign.trials)
    return fmt::format("Resuming {} after {} of {} trials", database, done, campaign.trials);
  return fmt::format("{} already has {} trials; a larger --trials goes on", database, done);
}

/// The lock, the socket and the log are all gone when this returns.
Exit run_campaign(const Arguments& arguments, const Location& location, const Setup& setup) {
  const Campaign& campaign = setup.campaign();
  const auto lock = take_lock(location);
  EventLoop loop;
  const auto socket = arguments.value("socket");
  Server server(loop, socket ? std::filesystem::path(*socket) : default_socket(location.database));
  const auto store = open_store(location.database, Access::write);
  Ledger ledger(*store);
  const auto edits =
      location.naming_file([&] { return check_resume(setup, *store, ledger.history()); });

  Progress progress(campaign, ledger.history());
  progress.note(opening_line(location, campaign, ledger.history()));
  for (const Difference& edit : edits) {
    progress.note(
        fmt::format("{} was {:.100}, and is now {:.100}", edit.path(), edit.before, edit.after));
  }
  const Ending ending = Engine(setup, ledger, progress, loop, server, location.database).run();
  progress.note("");
  if (ending.kind == Ending::Kind::finished) return done;
  complain(fmt::format("{}\n{} of {} trials are stored; the same command resumes the campaign.",
                       ending.message, count_done(ledger.history()), campaign.trials));
  return ending.kind == Ending::Kind::stopped ? stopped : failed;
}

}  // namespace

Exit run_command(const Arguments& arguments) {
  const Location location(arguments);
  const auto setup = location.setup(arguments);
  if (!location.stored) location.naming_file([&] { setup->check_first_trial(); });
  const Exit exit = run_campaign(arguments, location, *setup);
  try {
    if (exit == done) show_operation("best", Json::object(), location, arguments.has("json"));
  } catch (const std::runtime_error& none) {
    complain(none.what());
  }
  return exit;
}

}  // namespace gaintune
