#pragma once

#include "cli/common/location.hpp"
#include "cli/common/progress.hpp"
#include "core/engine/edits.hpp"
#include "core/operations/service.hpp"
#include "core/posix/lock.hpp"

namespace gaintune {

/// Waits a moment for it. Null if a campaign is running.
std::unique_ptr<CampaignLock> take_lock(const Location& location);
[[noreturn]] void refuse_running(const Location& location);

/// A line for each edit that was accepted, and for what follows from them.
Names edit_notes(const Resumption& resumption);

/// All that a command needs to work the rig, put together in order and taken down in reverse.
class EngineSession {
 public:
  /// Throws InputError, having changed nothing, if the campaign cannot go on from its database.
  EngineSession(std::unique_ptr<CampaignLock> held, const Arguments& arguments,
                const Location& location, const Setup& setup, const EngineOptions& options = {});

  const Ledger& ledger() const { return ledger_; }
  Engine& engine() { return engine_; }
  std::string socket() const { return server_.path(); }
  void note(const std::string& text) { progress_.note(text); }
  /// An operation, before the engine is set to work.
  Json call(const std::string& name, const Json& params);
  /// Closes the socket, and says why the run ended, unless it finished.
  Exit conclude(const Ending& ending);

 private:
  std::string open_tcp(const Arguments& arguments, const Location& location);
  RunStart resume(const Location& location);
  Subject subject(bool running);

  const Setup& setup_;
  std::unique_ptr<CampaignLock> lock_;
  EventLoop loop_;
  Server server_;
  std::string token_;
  std::unique_ptr<Store> store_;
  Ledger ledger_;
  Progress progress_;
  Broadcast broadcast_;
  Engine engine_;
  Service service_;
};

}  // namespace gaintune
