#pragma once

#include <deque>
#include <functional>

#include "core/engine/gate.hpp"
#include "core/engine/proposer.hpp"
#include "core/engine/spool.hpp"

#include "core/posix/lock.hpp"

namespace gaintune {

struct Ending {
  enum class Kind { finished, stopped, failed };
  Kind kind;
  std::string message = {};
};

struct EngineOptions {
  int workers = 1;
  bool restore = true;  ///< The rig is left with the start gains.
};

/// Runs a campaign, under its lock. However a run ends, the rig has been
/// told to stop and the workers are gone.
class Engine {
 public:
  Engine(const Setup& setup, Ledger& ledger, Observer& observer, EventLoop& loop,
         CampaignLock& lock, RunStart start, const EngineOptions& options);

  /// Until the budget is spent.
  Ending run();
  /// Only the trials that were enqueued.
  Ending run_queue();
  /// Writes a trial's gains to the rig, and enables nothing.
  Ending apply(const Proposal& proposal, Values& read_back);

  // These steer it, from within the loop, and none of them waits.

  bool ending() const { return over_ || stopping_ || loop_.interrupted(); }
  /// The run is on record, and is not ending.
  bool open() const { return begun_ && !ending(); }
  Proposer& proposer() { return proposer_; }
  /// False if it was not waiting for one.
  bool go_ahead() { return gate_.go_ahead(); }
  /// Puts trials next in line, and gives the first one's number.
  int64_t enqueue(std::vector<Proposal> proposals);
  /// Ends the run when the episodes on the rig have ended.
  void stop();
  /// Stops the rig now, and ends the run. With `blame`, the outstanding trials are unstable.
  void abort(bool blame);
  /// Takes account of a result that came by `tell`.
  void told(const Outcome& outcome);
  /// Has `chore` done when no trial is on the rig. It must call what it is given every few
  /// milliseconds, and is repeated if it throws StoreBusy.
  using Chore = std::function<void(const std::function<void()>& meanwhile)>;
  void defer(Chore chore) { chores_.push_back(std::move(chore)); }

 private:
  /// A worker, and what it is doing.
  struct Lane {
    Supervisor& supervisor;
    int64_t trial = 0;  ///< 0 if it is free.
    std::optional<Spool> spool = {};
    std::exception_ptr spool_failure = {};
    int mishaps_in_a_row = 0;
  };

  Ending session(const std::function<Ending()>& work, const std::string& gains_left = "");
  void recover();
  Ending work(bool searching);
  std::optional<Ending> reason_to_end(bool searching);
  Ending interruption() const { return {Ending::Kind::stopped, "stopped by " + loop_.cause()}; }
  bool busy() const;
  void release_idle_workers();
  /// False if nothing can start yet.
  bool start_next(bool searching);
  std::optional<Proposal> propose(Lane& lane);
  void launch(Lane& lane, const Proposal& proposal);
  void collect();
  void conclude(Lane& lane, Outcome outcome);
  void wind_down();
  void record(int64_t trial, Outcome outcome, const Recording& recording);
  void handle_lapse(const Outcome& outcome);
  void count_mishap(Lane& lane, const std::string& reason);
  /// Repeats a change for as long as another program has the database locked.
  void commit(const std::function<void()>& change, bool precious = false);

  const Setup& setup_;
  Ledger& ledger_;
  Observer& observer_;
  EventLoop& loop_;
  RunStart start_;
  CampaignLock& lock_;
  Crew crew_;
  Gate gate_;
  Proposer proposer_;
  std::deque<Lane> lanes_;
  std::deque<Proposal> queue_;  ///< Of trials chosen by hand, or to confirm the best.
  std::deque<Chore> chores_;
  std::set<int64_t> blamed_;  ///< By `abort`.
  std::exception_ptr halt_;   ///< For errors that were told.
  int awaited_ = -1;          ///< The search's descriptor, while a worker waits for it.
  double needed_until_ = 0;   ///< By those who ask.
  bool cleared_ = false;      ///< By a person, for the next trial.
  bool begun_ = false, stopping_ = false, over_ = false;
};

}  // namespace gaintune
