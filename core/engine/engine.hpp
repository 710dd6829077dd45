#pragma once

#include <deque>
#include <filesystem>
#include <functional>

#include "core/engine/gate.hpp"
#include "core/engine/operations.hpp"
#include "core/rpc/server.hpp"

namespace gaintune {

struct Ending {
  enum class Kind { finished, stopped, failed };
  Kind kind;
  std::string message = {};
};

/// Runs a campaign. The caller holds the campaign's lock. However a run ends, the rig has been
/// told to stop and the worker is gone.
class Engine : public Controls {
 public:
  /// Serves the operations on `server`. With `restore`, the rig is left with the start gains.
  Engine(const Setup& setup, Ledger& ledger, Observer& observer, EventLoop& loop, Server& server,
         const std::filesystem::path& database, bool restore = true);

  /// Until the budget is spent.
  Ending run();
  /// Only the trials that were enqueued.
  Ending run_queue();
  /// Writes a trial's gains to the rig, and enables nothing.
  Ending apply(const Proposal& proposal, Values& read_back);

  bool go_ahead() override { return gate_.go_ahead(); }
  int64_t enqueue(const Values& parameters) override;

 private:
  Ending session(const std::function<Ending()>& work, const std::string& gains_left = "");
  Ending work(bool searching);
  Ending signalled() const;
  void recover();
  std::optional<Proposal> next_proposal();
  std::optional<Proposal> search(int64_t trial);
  void attempt(const Proposal& proposal);
  void record(int64_t trial, Outcome outcome, const Recording& recording);
  void handle_lapse(const Outcome& outcome);
  void count_mishap(const std::string& reason);
  /// Repeats a change for as long as another program has the database locked.
  void commit(const std::function<void()>& change, bool precious = false);

  const Setup& setup_;
  Ledger& ledger_;
  Observer& observer_;
  std::filesystem::path socket_, database_;
  EventLoop& loop_;
  Supervisor supervisor_;
  Gate gate_;
  std::deque<Proposal> queue_;  ///< Of trials chosen by hand.
  int mishaps_in_a_row_ = 0;
};

}  // namespace gaintune
