#include "core/worker/link.hpp"

#include <unistd.h>

#include <cmath>
#include <csignal>

namespace gaintune {
namespace {

volatile std::sig_atomic_t told_to_end = 0;

}  // namespace

Link::Link(Descriptor socket) : channel_(std::move(socket)) {
  for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGQUIT}) {
    std::signal(number, [](int /*number*/) { told_to_end = 1; });
  }
}

bool Link::backed_up() const { return channel_.unsent() > size_t{8} << 20U; }

void Link::leave(const char* reason) {
  leaving_ = true;
  if (!halt_) halt_ = reason;
}

std::optional<Command> Link::take() {
  return leaving_ ? std::nullopt : std::exchange(command_, std::nullopt);
}

void Link::engage(bool engaged) {
  if (engaged && !engaged_) heard_ = now();
  engaged_ = engaged;
}

void Link::pulse(double seconds) {
  const double time = now();
  if (seconds == 0 && time - pulsed_ < 1e-3) return;
  pulsed_ = time;
  if (time - beat_ >= beat_interval) {
    beat_ = time;
    if (engaged_) send(Beat{});
    // For a plugin that hangs when there is no engine left to kill us.
    alarm(static_cast<unsigned>(std::ceil(watchdog_)) + 1);
  }
  if (channel_.exchange(seconds)) heard_ = now();
  while (const auto frame = channel_.take_frame()) {
    Command command = decode_command(*frame);
    // A Halt is sent only by an engine that is ending.
    if (std::holds_alternative<Halt>(command)) {
      halt_ = halt_.value_or("the run was stopped");
    } else if (!std::holds_alternative<Beat>(command)) {
      command_ = std::move(command);
    }
  }
  if (told_to_end != 0) leave("the worker was told to end by a signal");
  if (channel_.ended()) leave("the engine died");
  if (engaged_ && time - heard_ > watchdog_) leave("the engine stopped answering");
}

void Link::flush() {
  const double deadline = now() + 0.5;
  while (channel_.unsent() > 0 && !channel_.ended() && now() < deadline) channel_.exchange(0.05);
}

}  // namespace gaintune
