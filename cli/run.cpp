#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "core/engine/edits.hpp"
#include "core/engine/operations.hpp"
#include "core/posix/lock.hpp"
#include "db/sqlite_store.hpp"
#include "location.hpp"
#include "print.hpp"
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

void show_best(const Subject& subject, bool json) {
  Json best;
  try {
    best = operation_named("best")(subject, {});
  } catch (const std::runtime_error& none) {
    return complain(none.what());
  }
  if (!json) say("\n");
  show(json ? dump_json(best) + '\n' : result_text("best", best));
}

}  // namespace

Exit run_command(const Arguments& arguments) {
  const Location location(arguments);
  const auto setup = location.setup(arguments);
  const Campaign& campaign = setup->campaign();
  if (!location.stored) location.naming_file([&] { setup->check_first_trial(); });

  auto lock = take_lock(location);
  EventLoop loop;
  auto server = std::make_unique<Server>(
      loop, arguments.has("socket") ? std::filesystem::path(*arguments.value("socket"))
                                    : default_socket(location.database));
  const auto store = open_store(location.database, Access::write);
  Ledger ledger(*store);
  const auto edits =
      location.naming_file([&] { return check_resume(*setup, *store, ledger.history()); });

  Ending ending{};
  {
    Progress progress(campaign, ledger.history());
    progress.note(opening_line(location, campaign, ledger.history()));
    for (const Difference& edit : edits) {
      progress.note(
          fmt::format("{} was {:.100}, and is now {:.100}", edit.path(), edit.before, edit.after));
    }
    ending = Engine(*setup, ledger, progress, loop, *server, location.database).run();
  }
  server.reset();
  loop.release_signals();
  if (ending.kind != Ending::Kind::finished) {
    complain(fmt::format("{}\n{} of {} trials are stored; the same command resumes the campaign.",
                         ending.message, count_done(ledger.history()), campaign.trials));
    return ending.kind == Ending::Kind::stopped ? stopped : failed;
  }
  show_best({campaign, ledger, false}, arguments.has("json"));
  return done;
}

}  // namespace gaintune
