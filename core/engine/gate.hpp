#pragma once

#include <functional>

#include "core/engine/observer.hpp"
#include "core/engine/supervisor.hpp"

namespace gaintune {

/// Repeats a change to the store for as long as another program has the database locked.
using Commit = std::function<void(const std::function<void()>&)>;

/// Decides when the rig may move: the campaign's `safety`, and what follows from a fault. What it
/// must remember across runs, it keeps as facts in the store.
class Gate {
 public:
  Gate(const Setup& setup, Store& store, Supervisor& supervisor, EventLoop& loop,
       Observer& observer, Commit commit);

  /// The last run may have left the rig going.
  bool inherited_risk() const { return inherited_risk_; }
  /// At the start of a run, before the rig is touched by anything but a stop.
  void open();
  /// At the end, when the worker has gone. `gains` are those left in the rig, if not the start's.
  void close(const std::string& gains);

  /// Connects, and so stops the rig. After a link that once worked is lost, keeps trying for the
  /// campaign's `reconnect`. Throws if it fails, unless a signal has come.
  void reach();
  /// Takes account of an attempt or a lapse.
  void react(const Outcome& outcome);

  /// Waits for a go-ahead, if one is needed. False if a signal, a lapse or `distracted` ends that.
  bool await_person(const std::function<bool()>& distracted);
  bool go_ahead();
  /// Waits for `rest` and `ready`. Gives the outcome if that failed.
  std::optional<Outcome> await_rig();

 private:
  void require_person(const std::string& reason);

  const Safety& safety_;
  const RigShape& shape_;
  Store& store_;
  Supervisor& supervisor_;
  EventLoop& loop_;
  Observer& observer_;
  Commit commit_;
  bool inherited_risk_;
  bool released_ = false;
  double rested_at_ = 0;
};

}  // namespace gaintune
