#include "session.hpp"

#include <fmt/core.h>

#include "core/engine/edits.hpp"
#include "db/sqlite_store.hpp"
#include "text.hpp"

namespace gaintune {

std::unique_ptr<CampaignLock> take_lock(const Location& location) {
  std::unique_ptr<CampaignLock> lock;
  // A command that writes has it for a moment, and so has a run that was just killed.
  wait_for(0.5, [&] { return (lock = CampaignLock::try_take(location.database)) != nullptr; });
  return lock;
}

void refuse_running(const Location& location) {
  throw InputError(fmt::format("{} is already being run, by process {}", location.database.string(),
                               CampaignLock::holder(location.database)));
}

EngineSession::EngineSession(std::unique_ptr<CampaignLock> held, const Arguments& arguments,
                             const Location& location, const Setup& setup, bool restore)
    : lock(std::move(held)),
      server(loop, arguments.has("socket") ? std::filesystem::path(*arguments.value("socket"))
                                           : default_socket(location.database)),
      store(open_store(location.database, Access::write)),
      ledger(*store),
      edits(location.naming_file([&] { return check_resume(setup, *store, ledger.history()); })),
      progress(setup.campaign(), ledger.history(), location.file),
      engine(setup, ledger, progress, loop, server, location.database, restore) {
  for (const Difference& edit : edits) {
    progress.note(
        fmt::format("{} was {:.100}, and is now {:.100}", edit.path(), edit.before, edit.after));
  }
}

Exit exit_for(const Ending& ending) {
  if (ending.kind == Ending::Kind::finished) return done;
  complain(ending.message);
  return ending.kind == Ending::Kind::stopped ? stopped : failed;
}

}  // namespace gaintune
