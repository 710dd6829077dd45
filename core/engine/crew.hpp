#pragma once

#include <deque>

#include "core/engine/supervisor.hpp"

namespace gaintune {

/// The supervisors of a run, one for each worker. All of the engine's waiting goes through here,
/// so that none of them is neglected.
class Crew {
 public:
  Crew(EventLoop& loop, const Setup& setup, const std::filesystem::path& database,
       const std::optional<Proposal>& resting, int size);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { retire(); }

  Supervisor& first() { return supervisors_.front(); }
  std::deque<Supervisor>& all() { return supervisors_; }

  /// Supervisor::pulse, for each.
  void pulse();
  void tend();
  /// EventLoop::wait, with the tending.
  void wait(double seconds, int descriptor = -1);
  /// Returns when `seconds` are up, or the loop is interrupted.
  void sleep(double seconds);
  void retire();

 private:
  EventLoop& loop_;
  std::deque<Supervisor> supervisors_;
};

}  // namespace gaintune
