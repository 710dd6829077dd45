#pragma once

#include <filesystem>
#include <functional>

#include "core/engine/ledger.hpp"
#include "core/engine/supervisor.hpp"
#include "core/rpc/server.hpp"

namespace gaintune {

/// Told what happens, after it is stored.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void began(const Trial& trial) = 0;
  virtual void ended(const Trial& trial) = 0;
  virtual void note(const std::string& text) = 0;
};

struct Ending {
  enum class Kind { finished, stopped, failed };
  Kind kind;
  std::string message = {};
};

/// Runs a campaign until its budget is spent. The caller holds the campaign's lock.
class Engine {
 public:
  /// Serves the operations on `server`.
  Engine(const Setup& setup, Ledger& ledger, Observer& observer, EventLoop& loop, Server& server,
         const std::filesystem::path& database);

  /// However it ends, the rig is stopped and the worker is gone.
  Ending run();

 private:
  Ending work();
  void recover();
  std::optional<Proposal> next_proposal();
  std::optional<Proposal> search(int64_t trial);
  const Trial& attempt(const Proposal& proposal);
  void record(int64_t trial, Outcome outcome, const Recording& recording);
  void count_mishap(const std::string& reason);
  /// Repeats a change for as long as another program has the database locked.
  void commit(const std::function<void()>& change, bool precious = false);

  const Setup& setup_;
  Ledger& ledger_;
  Observer& observer_;
  std::filesystem::path socket_;
  EventLoop& loop_;
  Supervisor supervisor_;
  int mishaps_in_a_row_ = 0;
};

}  // namespace gaintune
