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

Supervisor::Supervisor(EventLoop& loop, const Setup& setup, const std::filesystem::path& database)
    : loop_(loop),
      setup_(setup),
      hello_{setup.campaign().document.json, setup.campaign().document.folder,
             setup.plugins().front().file, std::filesystem::absolute(database)} {}

std::optional<Report> Supervisor::listen(double patience) {
  Channel& channel = worker_->channel;
  if (now() - worker_->beat >= beat_interval) {
    worker_->beat = now();
    send(Beat{});
  }
  if (const auto frame = channel.take_frame()) return decode_report(*frame);
  if (channel.ended()) return std::nullopt;
  loop_.wait(beat_interval / 2, channel.input());
  // The clock first: if we were frozen ourselves, what the worker said meanwhile still counts.
  const double time = now();
  if (channel.exchange(0)) worker_->heard = now();
  if (time - worker_->heard > patience) return std::nullopt;
  return Beat{};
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
  if (worker_ && worker_->process.ending()) end_session();
  if (worker_) return std::nullopt;
  worker_ = std::make_unique<Worker>(make_socket_pair());
  send(hello_);
  while (const auto report = listen(std::max(launch_seconds, setup_.campaign().watchdog))) {
    if (const auto* ready = std::get_if<Ready>(&*report)) {
      first_stop_ = ready->stop;
      return std::nullopt;
    }
    if (const auto* refusal = std::get_if<Refusal>(&*report)) {
      retire();
      return refusal->reason;
    }
  }
  return bury();
}

Supervisor::Result Supervisor::run(const Order& order) {
  if (const auto failure = connect()) return {{Status::error, *failure}};
  Result result{{}, {setup_.recorded(), {}}};
  Outcome& outcome = result.outcome;
  std::optional<std::string> crossing;
  std::optional<std::string> trouble;
  bool halted = false;
  int64_t samples = 0;

  worker_->heard = now();
  send(order);
  while (outcome.status == Status::running) {
    if (loop_.signal() != 0 && !std::exchange(halted, true)) send(Halt{});
    auto report = listen(setup_.campaign().watchdog);
    if (!report) {
      const std::string fate = bury();
      trouble = trouble.value_or(fate);
      outcome = {crossing ? Status::unstable : Status::error, crossing.value_or("")};
      outcome.mid_episode = !crossing;
      outcome.samples = samples;
    } else if (auto* chunk = std::get_if<Chunk>(&*report)) {
      samples += std::ssize(chunk->front());
      result.recording.chunks.push_back(std::move(*chunk));
    } else if (const auto* crossed = std::get_if<Crossing>(&*report)) {
      crossing = crossed->reason;
    } else if (const auto* refusal = std::get_if<Refusal>(&*report)) {
      trouble = refusal->reason;
    } else if (auto* ended = std::get_if<Outcome>(&*report)) {
      outcome = std::move(*ended);
    }
  }

  if (trouble || outcome.status == Status::interrupted) retire();
  if (trouble) {
    outcome.reason += (outcome.reason.empty() ? "" : "; then ") + *trouble;
    const auto failure = connect();
    outcome.stop = failure ? Stop::unknown : first_stop_;
    if (failure) outcome.reason += "; a new worker could not stop the rig: " + *failure;
  }
  return result;
}

}  // namespace gaintune
