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

// By /proc/self/exe, so that the worker is this very build even if the file has been replaced.
Supervisor::Worker::Worker(DescriptorPair sockets)
    : process({"/proc/self/exe",
               {"gaintune", "worker"},
               "",
               sockets.second.get(),
               STDERR_FILENO,
               Child::Launch::Apart::session}),
      channel(std::move(sockets.first)),
      heard(now()) {}

Supervisor::Supervisor(EventLoop& loop, const Setup& setup, const std::filesystem::path& database,
                       std::optional<Proposal> resting)
    : loop_(loop),
      setup_(setup),
      hello_{setup.campaign().document.json, setup.campaign().document.folder,
             setup.plugins().front().file, absolute(database), std::move(resting)} {}

std::optional<Report> Supervisor::listen(double patience, double seconds) {
  Channel& channel = worker_->channel;
  if (now() - worker_->beat >= beat_interval) {
    worker_->beat = now();
    send(Beat{});
  }
  auto frame = channel.take_frame();
  if (!frame) {
    if (seconds > 0 && !channel.ended()) loop_.wait(seconds, channel.input());
    // The clock first: if we were frozen ourselves, what the worker said meanwhile still counts.
    const double time = now();
    if (channel.exchange(0)) worker_->heard = now();
    frame = channel.take_frame();
    if (!frame && (channel.ended() || time - worker_->heard > patience)) return std::nullopt;
    if (!frame) return Beat{};
  }
  Report report = decode_report(*frame);
  if (const auto* lapse = std::get_if<Lapse>(&report)) {
    lapse_ = lapse->outcome;
    left_ = {lapse->outcome.stop};
  }
  if (const auto* parting = std::get_if<Parting>(&report)) left_ = *parting;
  if (const auto* refusal = std::get_if<Refusal>(&report)) trouble_ = refusal->reason;
  return report;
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
    return process.session().empty();
  });
  for (const pid_t pid : process.session()) kill(pid, SIGKILL);
  worker_.reset();
}

void Supervisor::retire() {
  if (!worker_) return;
  worker_->channel.finish();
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
      ever_connected_ = true;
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

void Supervisor::tend() {
  while (worker_) {
    const bool held = left_.stop == Stop::held;
    const auto report = listen(held ? setup_.campaign().watchdog : HUGE_VAL, 0);
    if (!report && !held && !trouble_) return end_session();
    if (!report) trouble_ = trouble_.value_or(bury());
    // A Refusal is followed by the Lapse that it belongs to.
    if (trouble_ && (lapse_ || !worker_)) {
      Outcome outcome = lapse_.value_or(Outcome{Status::error});
      replace(outcome);
      lapse_ = outcome;
      return;
    }
    if (report && std::holds_alternative<Beat>(*report) && worker_->channel.untaken() == 0) return;
  }
}

void Supervisor::wait(double seconds, int descriptor) {
  loop_.wait(std::min(seconds, 0.02), descriptor);
  tend();
}

void Supervisor::sleep(double seconds) {
  const double deadline = now() + seconds;
  while (loop_.signal() == 0 && now() < deadline) wait(deadline - now());
}

Outcome Supervisor::perform(Order order, Spool* spool) {
  order.held = left_.stop == Stop::held;
  if (const auto failure = connect()) return {Status::error, *failure};
  Outcome outcome;
  std::optional<std::string> crossing;
  std::exception_ptr spool_failure;
  bool halted = false;

  worker_->heard = now();
  send(order);
  while (outcome.status == Status::running) {
    if ((loop_.signal() != 0 || spool_failure) && !std::exchange(halted, true)) send(Halt{});
    auto report = listen(setup_.campaign().watchdog);
    if (!report) {
      trouble_ = trouble_.value_or(bury());
      outcome = {crossing ? Status::unstable : Status::error, crossing.value_or("")};
      outcome.mid_episode = !crossing && order.task == Task::trial;
      outcome.samples = spool != nullptr ? spool->samples() : 0;
    } else if (const auto* chunk = std::get_if<Chunk>(&*report)) {
      try {
        if (spool != nullptr && !spool_failure) spool->add(*chunk);
      } catch (const StoreError&) {
        spool_failure = std::current_exception();
      }
    } else if (const auto* crossed = std::get_if<Crossing>(&*report)) {
      crossing = crossed->reason;
    } else if (std::holds_alternative<Lapse>(*report)) {
      crossing.reset();  // that was under the start gains
    } else if (auto* ended = std::get_if<Outcome>(&*report)) {
      outcome = std::move(*ended);
      left_ = {outcome.stop};
    }
  }

  if (trouble_) {
    replace(outcome);
  } else if (outcome.status == Status::interrupted) {
    retire();
  }
  if (spool_failure) std::rethrow_exception(spool_failure);
  return outcome;
}

}  // namespace gaintune
