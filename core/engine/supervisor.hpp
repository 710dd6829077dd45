#pragma once

#include <memory>
#include <optional>

#include "core/engine/setup.hpp"
#include "core/engine/spool.hpp"
#include "core/events/loop.hpp"
#include "core/posix/channel.hpp"
#include "core/posix/process.hpp"
#include "core/worker/protocol.hpp"

namespace gaintune {

/// The engine's hold on the worker: it starts one, watches it, and replaces it when it dies or
/// hangs. The destructor ends the worker and whatever that started.
class Supervisor {
 public:
  /// With `resting`, each worker writes those gains to the rig as it leaves.
  Supervisor(EventLoop& loop, const Setup& setup, const std::filesystem::path& database,
             std::optional<Proposal> resting);
  ~Supervisor() { retire(); }

  /// Sees that there is a worker. A new one's first act is to stop the rig. Gives the reason if
  /// that fails.
  std::optional<std::string> connect();
  /// Carries out an order, or halts it at a signal. Before this returns the rig is stopped or
  /// held, or else the outcome's stop is unknown. If the spool fails, it halts and then throws.
  Outcome perform(Order order, Spool* spool = nullptr);
  void retire();

  /// Must be called every few hundredths of a second while the rig is held. Does not run the loop.
  void tend();
  /// EventLoop::wait, with the tending. All of the engine's waiting goes through here.
  void wait(double seconds, int descriptor = -1);
  /// Returns when `seconds` are up, or at a signal.
  void sleep(double seconds);

  /// What has gone wrong between orders since this was last asked.
  std::optional<Outcome> take_lapse() { return std::exchange(lapse_, std::nullopt); }
  bool lapsed() const { return lapse_.has_value(); }
  /// The last that is known of the rig.
  const Parting& left() const { return left_; }
  bool ever_connected() const { return ever_connected_; }

 private:
  struct Worker {
    Child process;
    Channel channel;
    double heard, beat = 0;

    explicit Worker(DescriptorPair sockets);
  };

  void send(const Command& command) { worker_->channel.send_frame(encode(command)); }
  /// The next report; a Beat if there is none within `seconds`; nothing if the worker has died or
  /// been silent for `patience` seconds. Notes a Lapse, a Parting or a Refusal on the way.
  std::optional<Report> listen(double patience, double seconds = beat_interval / 2);
  /// Kills a worker that `listen` gave up on, and says what became of it.
  std::string bury();
  void end_session();
  /// Has a new worker stop the rig, and tells the outcome.
  void replace(Outcome& outcome);

  EventLoop& loop_;
  const Setup& setup_;
  Hello hello_;
  std::unique_ptr<Worker> worker_;
  Parting left_;
  std::optional<Outcome> lapse_;
  std::optional<std::string> trouble_;  ///< Why this worker must be replaced.
  bool ever_connected_ = false;
};

}  // namespace gaintune
