#include "core/events/loop.hpp"

#include <cmath>
#include <csignal>
#include <utility>  // Asio 1.74 needs this, and does not include it

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/signal_set.hpp>

namespace gaintune {

namespace asio = boost::asio;

struct EventLoop::State {
  asio::io_context context{1};
  asio::signal_set signals{context};
  int first_signal = 0, signal_count = 0;

  void listen() {
    signals.async_wait([this](const boost::system::error_code& error, int number) {
      if (error) return;
      if (signal_count++ == 0) first_signal = number;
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

void EventLoop::wait(double seconds, int descriptor) {
  asio::posix::stream_descriptor watched(state_->context);
  if (descriptor >= 0) {
    watched.assign(descriptor);
    watched.async_wait(asio::posix::descriptor_base::wait_read, [](const auto& /*error*/) {});
  }
  if (seconds > 0)
    state_->context.run_one_for(std::chrono::microseconds(std::lround(seconds * 1e6)));
  if (descriptor >= 0) watched.release();
  // A bounded number, so that a busy client cannot keep the engine from its rig.
  for (int handled = 0; handled < 64 && state_->context.poll_one() > 0;) ++handled;
}

int EventLoop::signal() const { return state_->first_signal; }
int EventLoop::signal_count() const { return state_->signal_count; }
asio::io_context& EventLoop::context() { return state_->context; }

}  // namespace gaintune
