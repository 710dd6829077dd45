#pragma once

#include <memory>

namespace boost::asio {
class io_context;
}

namespace gaintune {

/// The engine has one thread. Whenever it has to wait it waits here, and meanwhile signals are
/// heard and the control socket is served.
class EventLoop {
 public:
  /// Takes over the signals that ask a program to end or suspend, but for a SIGHUP that is ignored,
  /// as under nohup.
  EventLoop();
  ~EventLoop();

  /// Returns when `descriptor` is readable, something else has happened, or `seconds` are up.
  void wait(double seconds, int descriptor = -1);

  /// The first signal that came, or 0.
  int signal() const;
  int signal_count() const;

  boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gaintune
