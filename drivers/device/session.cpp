#include "drivers/device/session.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace gaintune {
namespace {

using State = Sampler::State;

/// For replies that nobody awaits to arrive, and be dropped.
constexpr double settling_seconds = 0.05;

Names names_but_time(const std::vector<SignalSpec>& signals) {
  Names names;
  for (const SignalSpec& signal : signals) {
    if (signal.name != "t") names.push_back(signal.name);
  }
  return names;
}

}  // namespace

Session::Session(Value settings, const gt_context& context, const Names& signal_keys,
                 const MakeProtocol& make)
    : bindings_(settings["signals"], signal_keys, context),
      protocol_(make(bindings_)),
      script_(settings, context, *protocol_),
      sampler_(bindings_.signals, script_),
      names_(names_but_time(bindings_.signals)) {}

template <class Action>
void Session::reporting_reboots(const Action& action) {
  try {
    if (unreported_reboot_) throw Rebooted(*std::exchange(unreported_reboot_, std::nullopt));
    action();
  } catch (const Rebooted& reboot) {
    greeted_ = false;
    sink_->end(sink_->host, GT_REBOOTED, reboot.what());
    throw;
  }
}

// ---- Opening and stopping ----

void Session::connect(const gt_sink* sink) {
  sink_ = sink;
  const auto first = std::ranges::find_if(script_.stop, &Step::sends);
  const bool maybe_booting =
      protocol_->open(first->message(), [this] { sink_->alive(sink_->host); });
  send_stop();  // before any waiting, in case an earlier worker left the device running
  if (const auto banner = greet(maybe_booting))
    sink_->end(sink_->host, GT_REBOOTED, banner->c_str());
}

std::optional<std::string> Session::greet(bool maybe_booting) {
  ears_ = Ears::deaf;
  if (const auto& handshake = script_.handshake) {
    const auto answered = [&](const Reply& reply) {
      return await(reply, std::min(script_.timeout, 0.5));
    };
    const double deadline = now() + script_.boot;
    do {
      if (now() > deadline) throw unanswered(*handshake, handshake->replies[0], script_.boot);
      if (handshake->message) send(handshake->message());
    } while (!std::ranges::all_of(handshake->replies, answered));
    pause(handshake->wait);
  } else if (maybe_booting) {
    await({"", [](Readings& /*readings*/) { return true; }}, std::min(script_.boot, 2.5));
  }
  pause(settling_seconds);
  perform(script_.connect);
  if (!script_.connect.empty()) pause(settling_seconds);
  if (sampler_.clock()) sampler_.clock()->stopping(true);
  greeted_ = true;
  ears_ = Ears::open;
  return std::exchange(unreported_reboot_, std::nullopt);
}

/// No reply is waited for here, so that a device that does not answer still gets every command.
void Session::send_stop() {
  protocol_->clear_way();
  for (const Step& step : script_.stop) {
    if (step.message) send(step.message());
    next_command_ = std::max(next_command_, now() + step.wait);
  }
}

void Session::stop(gt_stop* stop) {
  ears_ = Ears::deaf;
  enabled_ = armed_ = running_ = comparing_ = polling_ = false;
  send_stop();
  sampler_.begin(State::off, sink_);
  if (sampler_.clock()) sampler_.clock()->stopping();
  std::vector<Reply> replies;
  for (const Step& step : script_.stop)
    replies.insert(replies.end(), step.replies.begin(), step.replies.end());
  // A write to a link that has just died can succeed, where a read does not.
  if (replies.empty()) hear(0);
  // A reply that is on its way may be to something else, so only one to a repeat is believed.
  const auto answered = [&](const Reply& reply) { return await(reply, script_.timeout); };
  for (int tries = 0; !replies.empty() && *stop != GT_STOP_CONFIRMED; ++tries) {
    if (tries == 2) {
      throw std::runtime_error(fmt::format("the device did not confirm it with a {}; {}",
                                           replies[0].wanted, protocol_->diagnosis()));
    }
    pause(settling_seconds);
    send_stop();
    if (std::ranges::all_of(replies, answered)) *stop = GT_STOP_CONFIRMED;
  }
  ears_ = Ears::open;
}

// ---- Steps and replies ----

void Session::breathe(bool awaiting) {
  if ((sink_->alive(sink_->host) != 0 || sampler_.finished()) && ears_ == Ears::open) {
    throw std::runtime_error("cut short, to stop the rig");
  }
  if (enabled_ && sampler_.state() == State::guarding)
    check_silence(awaiting ? script_.timeout : 0);
  // The watchdog is fed during any wait, unless the answer to that could pass for another.
  const auto answered = [](const Step& step) { return !step.replies.empty(); };
  const Steps& steps = script_.keepalive.steps;
  if (!enabled_ || now() < next_keepalive_ || (awaiting && std::ranges::any_of(steps, answered)))
    return;
  next_keepalive_ = now() + script_.keepalive.every;
  for (const Step& step : steps) {
    if (step.message) send(step.message());
  }
}

void Session::send(const std::string& message) {
  while (now() < next_command_) {
    usleep(static_cast<useconds_t>(std::clamp(next_command_ - now(), 0.0, 0.05) * 1e6));
    sink_->alive(sink_->host);
  }
  protocol_->send(message);
  next_command_ = now() + script_.gap;
}

void Session::perform(const Steps& steps) {
  for (const Step& step : steps) {
    bindings_.rounded.clear();
    if (step.message) send(step.message());
    for (const Reading& sent : bindings_.rounded) {
      sink_->applied(sink_->host, bindings_.gain_names()[sent.index].c_str(), sent.value);
    }
    for (const Reply& reply : step.replies) {
      bool came = await(reply, script_.timeout);
      if (came && inexact_ && !step.message) {
        // A broadcast of nearly our gains may be of the last trial's. A later one is not.
        pause(0.25);
        came = await(reply, script_.timeout);
      }
      if (came) continue;
      if (!refusal_.empty()) throw std::runtime_error(refusal_);
      throw unanswered(step, reply, script_.timeout);
    }
    pause(step.wait);
  }
}

bool Session::await(const Reply& reply, double seconds) {
  refusal_.clear();
  matched_ = inexact_ = false;
  for (const double deadline = now() + seconds; !matched_; breathe(true)) {
    // After a stall of our own, what has queued up meanwhile still counts.
    const bool late = now() > deadline;
    if ((!hear(0.005, &reply) && late) || now() > deadline + seconds) break;
    if (matched_) break;
  }
  return matched_;
}

std::runtime_error Session::unanswered(const Step& step, const Reply& reply, double seconds) const {
  return std::runtime_error(fmt::format("{}: no {} came within {} s; {}", step.path, reply.wanted,
                                        seconds, protocol_->diagnosis()));
}

void Session::pause(double seconds) {
  for (const double end = now() + seconds; now() < end; breathe()) {
    hear(std::min(end - now(), 0.005));
    if (sampler_.state() != State::guarding || polling_ || script_.poll.steps.empty() ||
        now() < next_tick_)
      continue;
    next_tick_ = now() + script_.poll.every;
    ask();
  }
}

void Session::drain() {
  for (const double end = now() + 0.2; hear(0) && now() < end;) breathe();
}

bool Session::hear(double seconds, const Reply* awaited) {
  const bool heard = protocol_->receive(std::min(seconds, sampler_.patience()));
  std::optional<Alarm> alarm;
  if (heard) {
    readings_.clear();
    if (awaited != nullptr) matched_ = awaited->matches(readings_) && accept_gains();
    protocol_->telemetry(readings_);
    const bool asked_for =
        polling_ && std::ranges::all_of(readings_, [&](const Reading& reading) {
          return reading.kind == Reading::Kind::gain || bindings_.signals[reading.index].polled;
        });
    alarm = sampler_.take(readings_, asked_for || (script_.host_law && running_));
    if (!alarm) alarm = protocol_->alarm(armed_);
  }
  sampler_.flush();

  if (!alarm) return heard;
  const bool reboot = alarm->kind == Alarm::Kind::reboot;
  if (ears_ == Ears::open && reboot) throw Rebooted(alarm->reason);
  if (ears_ == Ears::open) throw std::runtime_error(alarm->reason);
  if (reboot) unreported_reboot_ = alarm->reason;
  return heard;
}

/// A reply with other gains than ours may be an old one, so the wait goes on.
bool Session::accept_gains() {
  // NOLINTNEXTLINE(readability-use-anyofallof): the loop also records the refusal
  for (const auto& [kind, index, value] : readings_) {
    if (kind != Reading::Kind::gain) continue;
    const std::string& name = bindings_.gain_names()[index];
    const double asked = bindings_.gain(index);
    const bool close =
        std::abs(value - asked) <= script_.tolerance * std::abs(asked) + script_.resolution;
    if (comparing_ && !close) {
      refusal_ = fmt::format(
          "the device refused a gain: {} was set to {:.6g} and reads back as {:.6g}. Narrow its "
          "range to what "
          R"(the device takes or, if the device only rounds, give it a "step" or the rig a "resolution")",
          name, asked, value);
      return false;
    }
    inexact_ |= comparing_ && std::abs(value - asked) > 1e-5 * std::abs(asked);
    sink_->applied(sink_->host, name.c_str(), value);
  }
  return true;
}

// ---- Episodes ----

void Session::set(const gt_episode* episode) {
  reporting_reboots([&] {
    bindings_.load(*episode);
    running_ = false;
    sampler_.begin(enabled_ ? State::guarding : State::off, sink_);
    if (!greeted_) greet(false);
    drain();
    comparing_ = true;
    perform(script_.set);
    perform(script_.read);
    comparing_ = false;
    // A silent write can only be refused by an error line, which must be heard before the start.
    if (!script_.set.empty() && script_.read.empty() && script_.set.back().replies.empty())
      pause(settling_seconds);
  });
}

void Session::read() {
  reporting_reboots([&] { perform(script_.read); });
}

void Session::start(const gt_episode* episode) {
  reporting_reboots([&] {
    bindings_.load(*episode);
    if (!greeted_) greet(false);
    if (episode->mode != GT_WATCH) {
      sent_setpoints_.assign(script_.setpoint.steps.size(), "");
      if (bindings_.variables_known() && !script_.host_law) send_setpoints(true);
      drain();
      if (!std::exchange(enabled_, true)) {
        sampler_.begin(State::guarding, sink_);
        next_keepalive_ = now() + script_.keepalive.every;
        if (sampler_.clock()) sampler_.clock()->starting();
        perform(script_.start);
        armed_ = true;
      }
    }
    sampler_.begin(episode->mode == GT_RUN ? State::episode : State::endless, sink_);
    running_ = true;
    next_tick_ = next_keepalive_ = now();
    steered_at_ = 0;
    jitter_ = {};
  });
}

void Session::poll(double seconds) {
  reporting_reboots([&] {
    if (!running_) {
      hear(seconds);
      return;
    }
    try {
      run(seconds);
    } catch (const std::runtime_error&) {
      if (!sampler_.finished()) throw;  // the last sample may come while a reply is awaited
    }
    if (sampler_.finished()) finish_episode();
  });
}

void Session::run(double seconds) {
  const bool ticks = script_.poll.every > 0;
  const bool feeds = enabled_ && script_.keepalive.every > 0;
  const double due = std::min(ticks ? next_tick_ : HUGE_VAL, feeds ? next_keepalive_ : HUGE_VAL);
  const bool heard = hear(std::min(seconds, due - now()));
  if (ticks && now() >= next_tick_ && !sampler_.finished()) tick();
  if (sampler_.finished()) return;

  if (enabled_ && !script_.host_law && sampler_.samples() > steered_at_ &&
      now() >= next_setpoint_) {
    steered_at_ = sampler_.samples();
    send_setpoints(false);
  }
  if (feeds && now() >= next_keepalive_) {
    next_keepalive_ = now() + script_.keepalive.every;
    perform(script_.keepalive.steps);
  }
  // While messages are queued, the missing one may be among them.
  check_silence(heard ? script_.stale / 2 : 0);
}

void Session::check_silence(double grace) const {
  if (const SignalSpec* signal = sampler_.silent(script_.stale + grace)) {
    throw std::runtime_error(
        fmt::format(R"(the signal "{}" has been silent for {} s ("stale"); {})", signal->name,
                    script_.stale, protocol_->diagnosis()));
  }
}

void Session::ask() {
  polling_ = true;
  perform(script_.poll.steps);
  polling_ = false;
  sampler_.emit(script_.host_law && running_);
}

void Session::tick() {
  const double due = next_tick_;
  ask();
  const bool steers = script_.host_law && enabled_ && sampler_.complete();
  next_tick_ = steers ? due + script_.dt : std::max(due + script_.poll.every, now());
  if (!steers || sampler_.finished()) return;

  send_setpoints(true);
  const double time = now();
  if (time > next_tick_) {
    throw std::runtime_error(
        fmt::format("the host's loop missed a deadline: an output went out {:.3g} ms after its "
                    "sample was due, and dt is {} s",
                    1e3 * (time - due), script_.dt));
  }
  if (const auto last = std::exchange(jitter_.last_output, time)) {
    const double error = std::abs(time - *last - script_.dt);
    jitter_ = {time, jitter_.squares + error * error, std::max(jitter_.worst, error),
               jitter_.count + 1};
  }
}

void Session::send_setpoints(bool always) {
  Names messages;
  for (const Step& step : script_.setpoint.steps)
    messages.push_back(step.message ? step.message() : "");
  if (!always && messages == sent_setpoints_) return;
  sent_setpoints_ = std::move(messages);
  next_setpoint_ = now() + script_.setpoint.every;
  perform(script_.setpoint.steps);
}

void Session::finish_episode() {
  if (script_.host_law && jitter_.count > 0) {
    sink_->metric(sink_->host, "jitter_rms", std::sqrt(jitter_.squares / jitter_.count));
    sink_->metric(sink_->host, "jitter_max", jitter_.worst);
  }
  sink_->end(sink_->host, GT_COMPLETED, "");
  running_ = polling_ = false;
  sampler_.begin(State::guarding, sink_);
}

}  // namespace gaintune
