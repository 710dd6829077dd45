#include "core/events/loop.hpp"

#include <cmath>
#include <csignal>
#include <cstring>
#include <utility>  // Asio 1.74 needs this, and does not include it

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/signal_set.hpp>

#include "core/posix/descriptor.hpp"

namespace gaintune {

namespace asio = boost::asio;

struct EventLoop::State {
  asio::io_context context{1};
  asio::signal_set signals{context};
  int interruptions = 0;
  std::string cause;

  void listen() {
    signals.async_wait([this](const boost::system::error_code& error, int number) {
      if (error) return;
      if (interruptions++ == 0) cause = std::string("a signal (") + strsignal(number) + ")";
      listen();
    });
  }
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP}) {
    struct sigaction current {};
    sigaction(number, nullptr, &current);
    if (number != SIGHUP || current.sa_handler != SIG_IGN) state_->signals.add(number);
  }
  state_->listen();
}

EventLoop::~EventLoop() = default;

void EventLoop::wait(double seconds, const std::vector<int>& descriptors) {
  std::vector<asio::posix::stream_descriptor> watched;
  watched.reserve(descriptors.size());
  for (const int descriptor : descriptors) {
    if (descriptor < 0 || seconds <= 0) continue;
    watched.emplace_back(state_->context, descriptor)
        .async_wait(asio::posix::descriptor_base::wait_read, [](const auto& /*error*/) {});
  }
  const int before = interruptions();
  if (seconds > 0)
    state_->context.run_one_for(std::chrono::microseconds(std::lround(seconds * 1e6)));
  for (auto& descriptor : watched) descriptor.release();
  // For a bounded time, so that a busy client cannot keep the engine from its rig.
  const double deadline = now() + 1e-3;
  while (interruptions() == before && state_->context.poll_one() > 0 && now() < deadline) {
  }
}

void EventLoop::interrupt(const std::string& cause) {
  if (interrupted()) return;
  state_->interruptions = 1;
  state_->cause = cause;
}

int EventLoop::interruptions() const { return state_->interruptions; }
const std::string& EventLoop::cause() const { return state_->cause; }
asio::io_context& EventLoop::context() { return state_->context; }

}  // namespace gaintune
