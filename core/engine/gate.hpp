#pragma once

#include <functional>

#include "core/engine/crew.hpp"
#include "core/engine/observer.hpp"

namespace gaintune {

/// Repeats a change to the store for as long as another program has the database locked.
using Commit = std::function<void(const std::function<void()>&)>;

/// Decides when the rig may move: the campaign's `safety`, and what follows from a fault. What it
/// must remember across runs, it keeps as facts in the store.
class Gate {
 public:
  Gate(const Setup& setup, Store& store, Crew& crew, EventLoop& loop, Observer& observer,
       Commit commit);

  /// The last run may have left the rig going.
  bool inherited_risk() const { return inherited_risk_; }
  /// At the start of a run, before the rig is touched by anything but a stop.
  void open();
  /// At the end, when the worker has gone. `gains` are those left in the rig, if not the start's.
  void close(const std::string& gains);

  /// Connects, and so stops the rig. After a link that once worked is lost, keeps trying for the
  /// campaign's `reconnect`. Throws if it fails, unless the loop is interrupted.
  void reach(Supervisor& supervisor);
  /// Takes account of an attempt or a lapse.
  void react(const Outcome& outcome);

  /// False for as long as a go-ahead is needed. When true, it has used that go-ahead up.
  bool person_agrees();
  bool go_ahead();
  /// No trial is to start for this long.
  void hold_off(double seconds) { rested_at_ = std::max(rested_at_, now() + seconds); }
  bool rested() const { return now() >= rested_at_; }
  /// Waits for `ready`. Gives the outcome if that failed.
  std::optional<Outcome> await_ready();

 private:
  void require_person(const std::string& reason);

  const Safety& safety_;
  const RigShape& shape_;
  Store& store_;
  Crew& crew_;
  Supervisor& supervisor_;  ///< The first. A rig that needs care has no other.
  EventLoop& loop_;
  Observer& observer_;
  Commit commit_;
  bool inherited_risk_;
  bool released_ = false, announced_ = false;
  double rested_at_ = 0;
};

}  // namespace gaintune
