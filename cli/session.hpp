#pragma once

#include "core/engine/engine.hpp"
#include "core/posix/lock.hpp"
#include "location.hpp"
#include "progress.hpp"

namespace gaintune {

/// Waits a moment for it. Null if a campaign is running.
std::unique_ptr<CampaignLock> take_lock(const Location& location);
[[noreturn]] void refuse_running(const Location& location);

/// All that a command needs to work the rig, put together in order and taken down in reverse.
struct EngineSession {
  /// Throws InputError, having changed nothing, if the campaign cannot go on from its database.
  EngineSession(std::unique_ptr<CampaignLock> held, const Arguments& arguments,
                const Location& location, const Setup& setup, bool restore = true);

  std::unique_ptr<CampaignLock> lock;
  EventLoop loop;
  Server server;
  std::unique_ptr<Store> store;
  Ledger ledger;
  std::vector<Difference> edits;
  Progress progress;
  Engine engine;
};

/// Says why, unless it finished.
Exit exit_for(const Ending& ending);

}  // namespace gaintune
