#pragma once

#include <memory>

#include "drivers/device/sampler.hpp"

namespace gaintune {

/// A driver for a device that is run by a Script, over any Protocol. Its members are those of
/// gt_driver.
class Session {
 public:
  using MakeProtocol = std::function<std::unique_ptr<Protocol>(Bindings&)>;

  /// `signal_keys` are those that the protocol reads from a signal's object.
  Session(Value settings, const gt_context& context, const Names& signal_keys,
          const MakeProtocol& make);

  const sdk::NameList& signals() const { return names_; }
  int traits() const { return GT_PHYSICAL | GT_LIVE; }

  void connect(const gt_sink* sink);
  void set(const gt_episode* episode);
  void read();
  void start(const gt_episode* episode);
  void poll(double seconds);
  void stop(gt_stop* stop);

 private:
  /// The device has started afresh, and forgotten what it was told.
  struct Rebooted : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  /// While `deaf`, alarms and the host's wish to halt are passed over.
  enum class Ears { open, deaf };

  template <class Action>
  void reporting_reboots(const Action& action);
  /// Gives the sign of a reboot, if there was one.
  std::optional<std::string> greet(bool maybe_booting);
  void send_stop();

  void send(const std::string& message);
  void perform(const Steps& steps);
  bool await(const Reply& reply, double seconds);
  std::runtime_error unanswered(const Step& step, const Reply& reply, double seconds) const;
  void pause(double seconds);
  /// Takes one message, if one comes within `seconds`, and lets `awaited` look at it.
  bool hear(double seconds, const Reply* awaited = nullptr);
  void drain();
  bool accept_gains();
  /// For each turn of a wait. Throws if the host wants the rig stopped.
  void breathe(bool awaiting = false);

  void run(double seconds);
  void check_silence(double grace) const;
  void ask();
  void tick();
  void send_setpoints(bool always);
  void finish_episode();

  Bindings bindings_;
  std::unique_ptr<Protocol> protocol_;
  Script script_;
  Sampler sampler_;
  sdk::NameList names_;
  const gt_sink* sink_ = nullptr;

  Ears ears_ = Ears::open;
  bool greeted_ = false, enabled_ = false, running_ = false;
  bool armed_ = false;  ///< The start is done, so the device's faults count.
  bool comparing_ = false, polling_ = false, matched_ = false, inexact_ = false;
  std::optional<std::string> unreported_reboot_;
  std::string refusal_;
  Readings readings_;
  Names sent_setpoints_;
  int64_t steered_at_ = 0;
  double next_command_ = 0, next_keepalive_ = 0, next_setpoint_ = 0, next_tick_ = 0;

  struct Jitter {
    std::optional<double> last_output;
    double squares = 0, worst = 0, count = 0;
  } jitter_;
};

}  // namespace gaintune
