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
  /// Takes samples of an episode. False halts it.
  using Sink = std::function<bool(const Chunk&)>;

  /// With `resting`, each worker writes those gains to the rig as it leaves. Where there are
  /// several supervisors, each has its `place`, and calls `meanwhile` as it waits.
  Supervisor(
      EventLoop& loop, const Setup& setup, const std::filesystem::path& database,
      std::optional<Proposal> resting, int place = 0, std::function<void()> meanwhile = [] {});
  ~Supervisor() { retire(); }

  /// Sees that there is a worker. A new one's first act is to stop the rig. Gives the reason if
  /// that fails.
  std::optional<std::string> connect();
  /// Gives an order, which `tend` then follows, and halts if the loop is interrupted.
  void begin(Order order, Sink sink = {});
  /// Of the order, once the rig is stopped or held, or else with its stop unknown.
  std::optional<Outcome> take_outcome() { return std::exchange(outcome_, std::nullopt); }
  /// From `begin` to the outcome.
  Outcome perform(Order order);
  /// Tells the worker to leave, and does not wait for it.
  void dismiss();
  void retire();

  /// Must be called every few hundredths of a second during an order, and while the rig is held.
  void tend();
  /// The least that will do in its place for a while: a beat, and a halt if one is due.
  void pulse();
  /// Readable when an order is worth tending; -1 with none.
  int descriptor() const { return errand_ ? worker_->channel.input() : -1; }

  /// What has gone wrong between orders since this was last asked.
  std::optional<Outcome> take_lapse();
  bool lapsed() const { return lapse_.has_value(); }
  /// The last that is known of the rig.
  const Parting& left() const { return left_; }
  bool ever_connected() const { return ever_connected_; }

 private:
  struct Worker {
    Child process;
    Channel channel;
    double heard, beat = 0;
    int64_t lapses = 0, lapses_taken = 0;
    bool halted = false;

    explicit Worker(DescriptorPair sockets);
  };

  /// An order that is being carried out.
  struct Errand {
    Task task;
    Sink sink;
    std::optional<std::string> crossing = {};
    int64_t samples = 0;
    bool refused = false;  ///< By the sink.
  };

  /// Takes in what the worker has reported of the errand. Gives its outcome, if it is over.
  std::optional<Outcome> follow(Errand& errand);
  void tend_between_orders();
  void send(const Command& command) { worker_->channel.send_frame(encode(command)); }
  /// The next report; a Beat if there is none within `seconds`; nothing if the worker has died or
  /// been silent for `patience` seconds. Notes a Lapse, a Parting or a Refusal on the way.
  std::optional<Report> listen(double patience, double seconds = beat_interval / 2);
  /// Kills a worker that `listen` gave up on, and says what became of it.
  std::string bury();
  void end_session();
  /// Keeps what a person must be told of, if several come before one is taken.
  void note_lapse(Outcome outcome);
  /// Has a new worker stop the rig, and tells the outcome.
  void replace(Outcome& outcome);

  EventLoop& loop_;
  const Setup& setup_;
  Hello hello_;
  std::function<void()> meanwhile_;
  std::unique_ptr<Worker> worker_;
  std::optional<Errand> errand_;
  std::optional<Outcome> outcome_;
  Parting left_;
  std::optional<Outcome> lapse_;
  std::optional<std::string> trouble_;  ///< Why this worker must be replaced.
  bool ever_connected_ = false;
};

}  // namespace gaintune
