#include "core/engine/supervisor.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

namespace gaintune {
namespace {

/// For a new worker to load, on a busy machine.
constexpr double launch_seconds = 20;
/// For the programs that a dead worker started to stop their rig.
constexpr double orphan_seconds = 5;

}  // namespace

Supervisor::Worker::Worker(DescriptorPair sockets)
    : process(own_command("worker", sockets.second, Child::Launch::Apart::session)),
      channel(std::move(sockets.first)),
      heard(now()) {}

Supervisor::Supervisor(EventLoop& loop, const Setup& setup, const std::filesystem::path& database,
                       std::optional<Proposal> resting, int place, std::function<void()> meanwhile)
    : loop_(loop),
      setup_(setup),
      hello_{setup.campaign().document.json,
             setup.campaign().document.folder,
             setup.plugins().front().file,
             absolute(database),
             std::move(resting),
             place},
      meanwhile_(std::move(meanwhile)) {}

void Supervisor::pulse() {
  if (!worker_) return;
  if (now() - worker_->beat >= beat_interval) {
    worker_->beat = now();
    send(Beat{});
  }
  const bool moving = errand_ || left_.stop == Stop::held;
  const bool due = (moving && loop_.interrupted()) || (errand_ && errand_->refused);
  if (due && !std::exchange(worker_->halted, true)) send(Halt{});
}

std::optional<Report> Supervisor::listen(double patience, double seconds) {
  Channel& channel = worker_->channel;
  pulse();
  if (seconds > 0) meanwhile_();
  auto frame = channel.take_frame();
  if (!frame) {
    if (seconds > 0 && !channel.ended()) loop_.wait(seconds, {channel.input()});
    // The clock first: if we were frozen ourselves, what the worker said meanwhile still counts.
    const double time = now();
    if (channel.exchange(0)) worker_->heard = now();
    frame = channel.take_frame();
    if (!frame && (channel.ended() || time - worker_->heard > patience)) return std::nullopt;
    if (!frame) return Beat{};
  }
  Report report = decode_report(*frame);
  if (const auto* lapse = std::get_if<Lapse>(&report)) {
    ++worker_->lapses;
    note_lapse(lapse->outcome);
    left_ = {lapse->outcome.stop};
  }
  if (const auto* parting = std::get_if<Parting>(&report)) left_ = *parting;
  if (const auto* refusal = std::get_if<Refusal>(&report)) trouble_ = refusal->reason;
  return report;
}

void Supervisor::note_lapse(Outcome outcome) {
  if (lapse_) {
    if (lapse_->status == Status::unstable) outcome.status = Status::unstable;
    outcome.rebooted |= lapse_->rebooted;
    outcome.reason = fmt::format("{:.500}; {}", lapse_->reason, outcome.reason);
  }
  lapse_ = std::move(outcome);
}

std::optional<Outcome> Supervisor::take_lapse() {
  if (worker_) worker_->lapses_taken = worker_->lapses;
  return std::exchange(lapse_, std::nullopt);
}

std::string Supervisor::bury() {
  const Child& process = worker_->process;
  if (worker_->channel.ended()) wait_for(1, [&] { return process.ending().has_value(); });
  const std::string fate =
      process.ending().value_or(fmt::format("hung for {} s", setup_.campaign().watchdog));
  end_session();
  return fmt::format("the worker that runs the {} \"{}\" {}", setup_.plugins().front().kind,
                     setup_.plugins().front().name, fate);
}

void Supervisor::end_session() {
  const Child& process = worker_->process;
  process.signal(SIGKILL);
  // A rig's program leads a group, and gets its SIGTERM from the kernel as the worker dies. A
  // second one could cut its stop short.
  for (const pid_t pid : process.session()) {
    if (getpgid(pid) != pid) kill(pid, SIGTERM);
  }
  wait_for(orphan_seconds, [&] {
    loop_.wait(0);
    meanwhile_();
    return process.session().empty();
  });
  for (const pid_t pid : process.session()) kill(pid, SIGKILL);
  worker_.reset();
}

void Supervisor::dismiss() {
  errand_.reset();
  if (worker_) worker_->channel.finish();
}

void Supervisor::retire() {
  if (!worker_) return;
  dismiss();
  worker_->heard = now();
  while (listen(setup_.campaign().watchdog)) {
  }
  end_session();
}

std::optional<std::string> Supervisor::connect() {
  tend();
  if (worker_) return std::nullopt;
  worker_ = std::make_unique<Worker>(make_socket_pair());
  trouble_.reset();
  send(hello_);
  while (const auto report = listen(std::max(launch_seconds, setup_.campaign().watchdog))) {
    if (const auto* ready = std::get_if<Ready>(&*report)) {
      left_ = {ready->stop};
      // At the first connection it is to be expected: opening a port resets many boards.
      if (std::exchange(ever_connected_, true) && ready->reboot) {
        Outcome outcome{Status::error, *ready->reboot};
        outcome.stop = ready->stop;
        outcome.rebooted = true;
        note_lapse(outcome);
      }
      return std::nullopt;
    }
    if (trouble_) {
      retire();
      return std::exchange(trouble_, std::nullopt);
    }
  }
  return bury();
}

void Supervisor::replace(Outcome& outcome) {
  outcome.reason += (outcome.reason.empty() ? "" : "; ") + *std::exchange(trouble_, std::nullopt);
  // A stop that failed stays on record as such, whatever a later one achieves.
  const bool failed_to_stop = worker_ != nullptr;
  retire();
  left_ = {};
  const bool stopped = !connect();
  outcome.stop = stopped && !failed_to_stop ? left_.stop : Stop::unknown;
}

void Supervisor::tend_between_orders() {
  while (worker_) {
    const bool held = left_.stop == Stop::held;
    const auto report = listen(held ? setup_.campaign().watchdog : HUGE_VAL, 0);
    if (!report && !held && !trouble_) return end_session();
    if (!report) trouble_ = trouble_.value_or(bury());
    // A Refusal is followed by the Lapse that it belongs to.
    if (trouble_ && (lapse_ || !worker_)) {
      Outcome outcome = take_lapse().value_or(Outcome{Status::error});
      replace(outcome);
      note_lapse(outcome);
      return;
    }
    if (report && std::holds_alternative<Beat>(*report) && worker_->channel.untaken() == 0) return;
  }
}

void Supervisor::tend() {
  if (!errand_) return tend_between_orders();
  auto outcome = follow(*errand_);
  if (!outcome) return;
  errand_.reset();
  if (trouble_) {
    replace(*outcome);
  } else if (outcome->status == Status::interrupted && !lapse_) {
    retire();
  }
  outcome_ = std::move(outcome);
}

std::optional<Outcome> Supervisor::follow(Errand& errand) {
  do {
    auto report = listen(setup_.campaign().watchdog, 0);
    if (!report) {
      trouble_ = trouble_.value_or(bury());
      Outcome outcome{errand.crossing ? Status::unstable : Status::error,
                      errand.crossing.value_or("")};
      outcome.mid_episode = !errand.crossing && errand.task == Task::trial;
      outcome.samples = errand.samples;
      return outcome;
    }
    if (const auto* chunk = std::get_if<Chunk>(&*report)) {
      errand.samples += std::ssize(chunk->at(0));
      errand.refused = errand.refused || (errand.sink && !errand.sink(*chunk));
    } else if (const auto* crossed = std::get_if<Crossing>(&*report)) {
      errand.crossing = crossed->reason;
    } else if (std::holds_alternative<Lapse>(*report)) {
      errand.crossing.reset();  // that was under the start gains
    } else if (auto* ended = std::get_if<Outcome>(&*report)) {
      left_ = {ended->stop};
      return std::move(*ended);
    }
  } while (worker_->channel.has_frame());
  return std::nullopt;
}

void Supervisor::begin(Order order, Sink sink) {
  if (const auto failure = connect()) {
    outcome_ = {Status::error, *failure};
    return;
  }
  order.lapses = lapse_ ? -1 : worker_->lapses_taken;
  worker_->heard = now();
  errand_ = {order.task, std::move(sink)};
  send(order);
}

Outcome Supervisor::perform(Order order) {
  begin(std::move(order));
  while (!outcome_) {
    loop_.wait(beat_interval / 2, {descriptor()});
    tend();
  }
  return *take_outcome();
}

}  // namespace gaintune
