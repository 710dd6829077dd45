#pragma once

#include <memory>
#include <optional>

#include "core/engine/setup.hpp"
#include "core/events/loop.hpp"
#include "core/posix/channel.hpp"
#include "core/posix/process.hpp"
#include "core/worker/protocol.hpp"

namespace gaintune {

/// The engine's hold on the worker: it starts one, watches it, and replaces it when it dies or
/// hangs. The destructor ends the worker and whatever that started.
class Supervisor {
 public:
  struct Result {
    Outcome outcome;
    Recording recording = {};
  };

  Supervisor(EventLoop& loop, const Setup& setup, const std::filesystem::path& database);
  ~Supervisor() { retire(); }

  /// Sees that there is a worker. A new one's first act is to stop the rig. Gives the reason if
  /// that fails.
  std::optional<std::string> connect();
  /// Runs an episode, or halts it at a signal. The rig is stopped before this returns.
  Result run(const Order& order);
  void retire();

 private:
  struct Worker {
    Child process;
    Channel channel;
    double heard, beat = 0;

    explicit Worker(DescriptorPair sockets);
  };

  void send(const Command& command) { worker_->channel.send_frame(encode(command)); }
  /// The next report; a Beat if there is none yet; nothing if the worker has died or been silent
  /// for `patience` seconds.
  std::optional<Report> listen(double patience);
  /// Kills a worker that `listen` gave up on, and says what became of it.
  std::string bury();
  void end_session();

  EventLoop& loop_;
  const Setup& setup_;
  Hello hello_;
  std::unique_ptr<Worker> worker_;
  Stop first_stop_ = Stop::unknown;
};

}  // namespace gaintune
